//! Finding the settings file.

use std::fs;

use crate::{DAGDBG, Pty, command, workspace};

#[test]
fn settings_come_from_the_config_folder_unless_a_variable_says_otherwise() {
    let folder = workspace();
    let path = folder.path();
    fs::create_dir(path.join("dagdbg")).unwrap();
    fs::write(path.join("dagdbg/settings.toml"), "keys.quit = 'A'").unwrap();
    fs::write(path.join("other.toml"), "keys.quit = 'B'").unwrap();
    for (variable, key) in [(None, "A"), (Some("other.toml"), "B"), (Some(""), "q")] {
        let mut command = command(DAGDBG, path, &["input.ll"]);
        command.env("XDG_CONFIG_HOME", path);
        match variable {
            Some(file) => command.env("DAGDBG_SETTINGS", file),
            None => command.env_remove("DAGDBG_SETTINGS"),
        }
        let mut pty = Pty::spawn(command);
        pty.wait_for(&format!("{key} quit"));
        pty.send(key);
        assert!(pty.wait_for_exit().success());
    }
}

#[test]
fn a_named_file_must_exist() {
    let folder = workspace();
    let mut command = command(DAGDBG, folder.path(), &["input.ll"]);
    command.env("DAGDBG_SETTINGS", "gone.toml");
    let mut pty = Pty::spawn(command);
    pty.wait_for("cannot read gone.toml");
    assert_eq!(pty.wait_for_exit().exit_code(), 2);
}

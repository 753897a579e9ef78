//! Starting, resizing, and every way to leave.

use std::fs;

use rustix::process::{Signal, WaitOptions, waitpid};
use tempfile::TempDir;
use vt100::Color;

use crate::{DAGDBG, Pty, command, dagdbg, workspace};

fn started() -> (TempDir, Pty) {
    let folder = workspace();
    let mut pty = dagdbg(folder.path(), &["input.ll"]);
    pty.wait_for("%sum = add");
    assert!(pty.is_taken());
    (folder, pty)
}

#[test]
fn q_and_ctrl_c_restore_the_terminal() {
    for key in ["q", "\x03"] {
        let (_folder, mut pty) = started();
        pty.send("\x1b[C");
        pty.wait_for("[build]");
        pty.send(key);
        assert!(pty.wait_for_exit().success());
        pty.wait_until_restored();
    }
}

#[test]
fn a_signal_restores_the_terminal_and_then_kills() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let (_folder, mut pty) = started();
        pty.signal(signal);
        assert!(pty.wait_for_exit().signal().is_some());
        pty.wait_until_restored();
    }
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_the_job_goes_on() {
    let (_folder, mut pty) = started();
    let stops: [fn(&mut Pty); 2] = [|pty| pty.send("\x1a"), |pty| pty.signal(Signal::TSTP)];
    for stop in stops {
        stop(&mut pty);
        pty.wait_until_restored();
        let (_, status) = waitpid(Some(pty.pid()), WaitOptions::UNTRACED)
            .unwrap()
            .unwrap();
        assert!(status.stopped());
        pty.signal(Signal::CONT);
        pty.wait_for("%sum = add");
        assert!(pty.is_taken());
    }
    pty.send("l");
    pty.wait_for("[build]");
}

#[test]
fn raw_mode_comes_back_after_a_stop_that_cannot_be_caught() {
    let (_folder, mut pty) = started();
    pty.signal(Signal::STOP);
    waitpid(Some(pty.pid()), WaitOptions::UNTRACED).unwrap();
    pty.leave_raw_mode();
    assert!(!pty.is_raw());
    pty.signal(Signal::CONT);
    pty.wait_until("raw mode", |pty| pty.is_raw());
    pty.send("l");
    pty.wait_for("[build]");
    assert!(!pty.has_ever_left_its_screen());
}

#[test]
fn a_resize_lays_the_screen_out_again() {
    let (_folder, mut pty) = started();
    pty.resize(80, 24);
    pty.wait_until("the small layout", |pty| {
        let last_row = pty.screen().rows(0, 80).last().unwrap();
        last_row.contains("q quit") && !pty.text().contains("Functions")
    });
    pty.resize(140, 40);
    pty.wait_for("Functions");
}

#[test]
fn a_click_picks_a_stage() {
    let (_folder, mut pty) = started();
    pty.send("\x1b[<0;9;2M");
    pty.wait_for("[build]");
}

#[test]
fn ir_can_come_through_a_pipe_while_keys_come_from_the_terminal() {
    let folder = workspace();
    let script = ["-c", "cat input.ll | \"$0\" -", DAGDBG];
    let mut pty = Pty::spawn(command("/bin/sh", folder.path(), &script));
    pty.wait_for("%sum = add");
    assert!(pty.text().contains("<stdin>") && !pty.text().contains("watching"));
    pty.send("lq");
    assert!(pty.wait_for_exit().success());
}

#[test]
fn without_a_file_the_examples_are_offered() {
    let folder = TempDir::new().unwrap();
    let mut pty = dagdbg(folder.path(), &[]);
    pty.wait_for("╭ Example");
    pty.send("\r");
    pty.wait_for("x examples");
}

#[test]
fn bad_usage_is_reported_without_taking_the_terminal() {
    let folder = workspace();
    fs::write(folder.path().join("broken.ll"), "define oops").unwrap();
    let cases: [(&[&str], _); 4] = [
        (&["missing.ll"], "cannot read missing.ll"),
        (&["input.ll", "-f", "nope"], "there is no function `nope`"),
        (&["input.ll", "--theme", "nope"], "there is no theme `nope`"),
        (&["broken.ll", "--no-watch"], "broken.ll:1:1"),
    ];
    for (arguments, message) in cases {
        let mut pty = dagdbg(folder.path(), arguments);
        assert_eq!(pty.wait_for_exit().exit_code(), 2);
        pty.wait_for(message);
        assert!(!pty.is_taken());
    }
}

/// The colours of the cells, once the first whole frame is there.
fn colors(variables: &[(&str, &str)], arguments: &[&str]) -> Vec<Color> {
    let folder = workspace();
    let mut command = command(DAGDBG, folder.path(), &[&["input.ll"], arguments].concat());
    variables
        .iter()
        .for_each(|(name, value)| command.env(name, value));
    let mut pty = Pty::spawn(command);
    pty.wait_for("%sum = add");
    let cells = (0..40).flat_map(|row| (0..160).map(move |column| (row, column)));
    let cells: Vec<_> = cells
        .filter_map(|(row, column)| pty.screen().cell(row, column))
        .collect();
    assert!(cells.iter().any(|cell| cell.bold()));
    let colors = cells
        .iter()
        .flat_map(|cell| [cell.fgcolor(), cell.bgcolor()]);
    colors.filter(|&color| color != Color::Default).collect()
}

#[test]
fn colours_suit_the_terminal() {
    let are_all = |colors: Vec<Color>, test: fn(&Color) -> bool| {
        !colors.is_empty() && colors.iter().all(test)
    };
    let dark = ["--theme", "dark"];
    assert_eq!(colors(&[("NO_COLOR", "1")], &[]), []);
    assert!(are_all(colors(&[], &[]), |color| matches!(
        color,
        Color::Idx(0..16)
    )));
    assert!(are_all(
        colors(&[("TERM", "xterm-256color")], &dark),
        |color| matches!(color, Color::Idx(16..))
    ));
    assert!(are_all(
        colors(&[("COLORTERM", "truecolor")], &dark),
        |color| matches!(color, Color::Rgb(..))
    ));
}

//! Follows a test's commands on paper, keeping track of what each file and pipe would hold.

use std::sync::Arc;

use super::directives::Script;
use super::sed::Sed;
use super::shell::{self, Command};
use super::source::{Argument, Call, Check, Made, Source, Tool};
use super::vetting::{self, Verdict};
use super::{Unsupported, file_check};
use crate::driver::{Catalog, Setting};

pub(super) struct Plan<'a> {
    catalog: &'a Catalog,
    /// What the commands so far would have written, oldest first.
    written: Vec<(String, Written)>,
    /// Where `cd` has led.
    folder: Option<String>,
    calls: Vec<Result<Call, Unsupported>>,
    /// Each call of FileCheck so far, after that of the tool whose output it gets.
    pub(super) checks: Vec<(Call, Check)>,
}

enum Written {
    File(Made),
    /// A folder with the parts of a text.
    Parts(Made),
}

impl<'a> Plan<'a> {
    pub(super) fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            written: Vec::new(),
            folder: None,
            calls: Vec::new(),
            checks: Vec::new(),
        }
    }

    /// Returns the script's calls of llc.
    pub(super) fn follow(&mut self, script: &Script) -> Vec<Result<Call, Unsupported>> {
        let pipelines = match &script.obstacle {
            Some(obstacle) => Err(obstacle.clone()),
            None => shell::parse(&script.text),
        };
        match pipelines {
            Ok(pipelines) => pipelines.iter().for_each(|it| self.follow_pipeline(it)),
            Err(obstacle) if mentions_llc(&script.text) => self.calls.push(Err(obstacle)),
            Err(_) => {}
        }
        std::mem::take(&mut self.calls)
    }

    fn follow_pipeline(&mut self, commands: &[Command]) {
        let mut pipe = Err(Unsupported("an input, and names none".to_owned()));
        for command in commands {
            let stdin = command.stdin.as_ref().map_or(pipe, |path| self.read(path));
            if let Some(("FileCheck", arguments)) = program_and_arguments(&command.words) {
                let check = self.check(arguments, &stdin);
                self.checks.extend(check);
            }
            pipe = self.follow_command(without_prefixes(&command.words), stdin);
            if command.merges_errors {
                pipe = Err(Unsupported("a program's messages as its input".to_owned()));
            }
            if let Some(file) = &command.stdout {
                let text = match self.read(&file.path) {
                    Ok(old) if file.appends => pipe.clone().and_then(|new| join(vec![old, new])),
                    _ => pipe.clone(),
                };
                self.write(&file.path, Written::File(text));
            }
        }
    }

    /// Returns the command's standard output.
    fn follow_command(&mut self, words: &[String], stdin: Made) -> Made {
        let Some((program, arguments)) = words.split_first() else {
            return stdin;
        };
        if let Some(tool) = Tool::named(program) {
            return self.follow_tool(tool, arguments, &stdin);
        }
        let operands: Vec<_> = arguments.iter().filter(|it| !is_option(it)).collect();
        match (program.as_str(), operands.as_slice()) {
            ("cat", _) => return join(self.read_all(&operands, &stdin)?),
            ("echo", _) => return echo(arguments),
            ("sed", _) => {
                let (sed, files) = Sed::parse(arguments)?;
                return Source::Edited(join(self.read_all(&files, &stdin)?)?, sed).made();
            }
            ("llvm-as" | "llvm-dis", _) => return self.convert(arguments, &stdin),
            ("cp" | "mv", [from, to]) => self.write(to, Written::File(self.read(from))),
            ("split-file", [from, to]) => self.write(to, Written::Parts(self.read(from))),
            ("cd", [folder]) => self.folder = Some(self.locate(folder)),
            ("FileCheck" | "grep" | "count" | "rm" | "mkdir" | "diff" | "cmp" | "test", _) => {}
            _ => self.follow_unknown(program, arguments),
        }
        Err(unknown_output(program))
    }

    /// Such a program may write any file that it is given, or be a wrapper around llc.
    fn follow_unknown(&mut self, program: &str, arguments: &[String]) {
        if mentions_llc(program) || arguments.iter().any(|word| mentions_llc(word)) {
            let what = format!("`{program}`, which dagdbg does not run");
            self.calls.push(Err(Unsupported(what)));
        }
        for word in arguments {
            if let Some(start) = word.find("%t")
                && self.read(&word[start..]).is_err()
            {
                self.write(&word[start..], Written::File(Err(unknown_output(program))));
            }
        }
    }

    fn follow_tool(&mut self, tool: Tool, arguments: &[String], stdin: &Made) -> Made {
        let (settings, operands) = Setting::split(arguments, |it| self.catalog.takes_value(it));
        if settings.iter().any(vetting::only_prints_help) {
            return Err(unknown_output(tool.name()));
        }
        let call = self.call(tool, &settings, &operands, stdin);
        if tool == Tool::Llc {
            self.calls.push(call.clone());
        }
        let is_binary = |it: &Setting| it.name() == "filetype" && it.value() != Some("asm");
        let output = match settings.iter().any(is_binary) {
            true => Err(Unsupported("an object file as its input".to_owned())),
            false => call.and_then(|call| Source::Output(call).made()),
        };
        self.write_output(&settings, &output);
        output
    }

    /// It counts only if it gets a tool's plain output, and has its directives in the test.
    fn check(&self, arguments: &[String], stdin: &Made) -> Option<(Call, Check)> {
        let (mut options, operands) = Setting::split(arguments, file_check::takes_value);
        let input = match options.iter().find(|it| it.name() == "input-file") {
            Some(option) => self.read(option.value()?),
            None => stdin.clone(),
        };
        let Source::Output(call) = &*input.ok()? else {
            return None;
        };
        let directives = self.read(operands.first()?).ok()?;
        options.retain(file_check::decides_matches);
        (directives.keeps_lines()).then(|| {
            (
                call.clone(),
                Check {
                    directives,
                    options,
                },
            )
        })
    }

    fn call(
        &self,
        tool: Tool,
        settings: &[Setting],
        operands: &[&String],
        stdin: &Made,
    ) -> Result<Call, Unsupported> {
        let mut call = Call {
            tool,
            options: Vec::new(),
            left_out: Vec::new(),
            inputs: self.read_all(operands, stdin)?,
            reads_stdin: operands.iter().all(|operand| *operand == "-"),
        };
        if call.inputs.len() > 1 && tool != Tool::Link {
            let (tool, extra) = (tool.name(), operands[1]);
            return Err(Unsupported(format!(
                "`{extra}` as a second input of {tool}"
            )));
        }
        for setting in settings {
            match vetting::judge(setting, self.catalog) {
                Verdict::Known | Verdict::Plain => call.options.push(plain(setting)?),
                Verdict::Reads(path) => call.options.push(self.reading(setting.name(), path)?),
                Verdict::Ours => {}
                Verdict::LeftOut => call.left_out.push(setting.clone()),
            }
        }
        Ok(call)
    }

    fn reading(&self, name: &str, path: &str) -> Result<Argument, Unsupported> {
        let source = self.read(path)?;
        Ok(match &*source {
            Source::File(path) => Argument::Beside(name.to_owned(), path.clone()),
            _ => Argument::Reads(name.to_owned(), source),
        })
    }

    /// IR means the same as text and as bitcode, so it stays text.
    fn convert(&mut self, arguments: &[String], stdin: &Made) -> Made {
        let (settings, operands) = Setting::split(arguments, |name| name == "o");
        let output = self.read_all(&operands, stdin).and_then(join);
        self.write_output(&settings, &output);
        output
    }

    fn write_output(&mut self, settings: &[Setting], output: &Made) {
        let option = settings.iter().rfind(|setting| setting.name() == "o");
        if let Some(path) = option.and_then(Setting::value) {
            self.write(path, Written::File(output.clone()));
        }
    }

    fn write(&mut self, path: &str, written: Written) {
        self.written.push((self.locate(path), written));
    }

    fn read_all(&self, paths: &[&String], stdin: &Made) -> Result<Vec<Arc<Source>>, Unsupported> {
        let read = |path: &&String| match path.as_str() {
            "-" => stdin.clone(),
            path => self.read(path),
        };
        match paths {
            [] => Ok(vec![stdin.clone()?]),
            _ => paths.iter().map(read).collect(),
        }
    }

    fn read(&self, given: &str) -> Made {
        let path = self.locate(given);
        let written = self.written.iter().rev().find_map(|entry| match entry {
            (file, Written::File(text)) => (*file == path).then(|| text.clone()),
            (folder, Written::Parts(whole)) => {
                let name = path.strip_prefix(folder)?.strip_prefix('/')?;
                Some((whole.clone()).and_then(|whole| Source::Part(whole, name.into()).made()))
            }
        });
        written.unwrap_or_else(|| match path.strip_prefix("%S") {
            Some(beside) => Source::File(format!(".{beside}")).made(),
            None if path == "%s" => Source::Test.made(),
            None if path == "/dev/null" => Source::Literal(String::new()).made(),
            // Outside LLVM's tree, people write a test's name where lit would have `%s`.
            None if !path.contains('%') => Source::File(path).made(),
            None => Err(Unsupported(format!("`{given}`, which no command makes"))),
        })
    }

    fn locate(&self, path: &str) -> String {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        match &self.folder {
            Some(folder) if path == "." => folder.clone(),
            Some(folder) if !path.starts_with(['%', '/']) => format!("{folder}/{path}"),
            _ => path.to_owned(),
        }
    }
}

/// `not` only turns the status around. Variables are left out, since one can load a library.
fn without_prefixes(words: &[String]) -> &[String] {
    let is_prefix = |word: &&String| {
        matches!(word.as_str(), "not" | "--crash" | "env" | "!") || word.contains('=')
    };
    &words[words.iter().take_while(is_prefix).count()..]
}

fn program_and_arguments(words: &[String]) -> Option<(&str, &[String])> {
    let (program, arguments) = words.split_first()?;
    Some((program, arguments))
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

fn mentions_llc(text: &str) -> bool {
    text.split(|character: char| character.is_whitespace() || "%{}()$`'\"|;&".contains(character))
        .any(|word| Tool::named(word) == Some(Tool::Llc))
}

fn unknown_output(program: &str) -> Unsupported {
    Unsupported(format!(
        "the output of `{program}`, which dagdbg does not run"
    ))
}

fn plain(setting: &Setting) -> Result<Argument, Unsupported> {
    match setting.to_string().contains(['%', '$']) {
        true => Err(Unsupported(format!("a value for `{setting}`"))),
        false => Ok(Argument::Plain(setting.clone())),
    }
}

fn join(mut sources: Vec<Arc<Source>>) -> Made {
    match sources.len() {
        1 => Ok(sources.remove(0)),
        _ => Source::Joined(sources).made(),
    }
}

fn echo(arguments: &[String]) -> Made {
    let is_flag = |word: &&String| matches!(word.as_str(), "-n" | "-e");
    let (flags, words) = arguments.split_at(arguments.iter().take_while(is_flag).count());
    let has = |flag: &str| flags.iter().any(|other| other == flag);
    let mut text = words.join(" ");
    if has("-e") {
        text = text.replace("\\n", "\n").replace("\\t", "\t");
    }
    text.extend((!has("-n")).then_some('\n'));
    Source::Literal(text).made()
}

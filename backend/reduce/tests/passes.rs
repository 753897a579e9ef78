//! Reductions whose judge only reads the IR, and insists that each case it is offered is valid.

use dagdbg_ir::Module;
use dagdbg_reduce::{Case, Found, Judge, Setting, reduce};

const PROGRAM: &str = r#"source_filename = "program.c"
target triple = "riscv32"

%"struct std::pair" = type { i32, i32 }
$_Z4workiPi = comdat any

@table = internal global [2 x i32] [i32 1, i32 2], align 4
@.str = private constant [3 x i8] c"hi\00"

define internal i32 @helper(i32 %n) {
  ret i32 %n
}

define linkonce_odr noundef i32 @_Z4workiPi(i32 noundef %n, ptr nocapture %out, ...) #0 comdat personality ptr @unwinder {
entry:
  %slot = alloca %"struct std::pair", align 4
  call void @llvm.lifetime.start.p0(i64 8, ptr %slot)
  %0 = load i32, ptr @table, align 4, !tbaa !1
  switch i32 %n, label %head [
    i32 1, label %done
    i32 2, label %done
    i32 3, label %calling
  ]

calling:
  %got = invoke i32 @thrower(ptr @.str)
          to label %head unwind label %pad

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %caught

head:
  %i = phi i32 [ 0, %entry ], [ %got, %calling ], [ %next, %latch ]
  %scaled = mul nsw i32 %i, %0
  %odd = trunc i32 %scaled to i1
  br i1 %odd, label %body, label %latch

body:
  %help = tail call i32 @helper(i32 %scaled)
  %rest = srem i32 %help, 7
  %twice = shl nuw i32 %rest, 1
  store volatile i32 %twice, ptr %out, align 4, !tbaa !1
  br label %latch

latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %done

done:
  %result = phi i32 [ 5, %entry ], [ 5, %entry ], [ %next, %latch ]
  ret i32 %result
}

declare i32 @thrower(ptr)
declare i32 @unwinder(...)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr)

attributes #0 = { mustprogress uwtable(sync) "target-features"="+a,+m,-c" }

!llvm.module.flags = !{!2, !3}
!0 = !{!"root"}
!1 = !{!0, !0, i64 0}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = !{i32 1, !"target-abi", !"ilp32"}
"#;

/// The symptom is that the text and the options have all these words.
struct Words<'a> {
    wanted: &'a [&'a str],
    offered: Vec<String>,
    sizes: Vec<usize>,
    /// Is told to stop at this try.
    stop: Option<(usize, &'a Setting)>,
}

impl Judge for Words<'_> {
    type Evidence = ();

    fn test(&mut self, case: &Case) -> Option<()> {
        let text = &case.text;
        let module = Module::parse(text.as_str().into());
        let module = module.unwrap_or_else(|error| panic!("{error}\n{text}"));
        for (id, _) in module.definitions() {
            module.body(id).unwrap_or_else(|it| panic!("{it}\n{text}"));
        }
        assert!(module.find_function(&case.function).is_some(), "{text}");
        self.offered.push(text.clone());
        if let Some((_, setting)) = self.stop.filter(|it| it.0 == self.offered.len()) {
            setting.cancel.cancel();
        }
        let has = |word: &&str| text.contains(word) || case.options.iter().any(|it| it == word);
        self.wanted.iter().all(has).then_some(())
    }

    fn keep(&mut self, best: &Found<()>) {
        self.sizes.push(best.instructions);
    }
}

fn run<'a>(wanted: &'a [&str], setting: &'a Setting, stop: Option<usize>) -> (Case, Words<'a>) {
    let start = Case {
        text: PROGRAM.to_owned(),
        function: "_Z4workiPi".to_owned(),
        options: ["-O2", "-needed", "-other"].map(str::to_owned).into(),
    };
    let mut judge = Words {
        wanted,
        offered: Vec::new(),
        sizes: Vec::new(),
        stop: stop.map(|it| (it, setting)),
    };
    let found = reduce(start, (), setting, &mut judge);
    assert!(judge.sizes.is_sorted_by(|old, new| old >= new));
    for text in &judge.offered {
        let brought_in = ["null", "undef ", "poison"].map(|it| text.contains(&format!(" {it}")));
        assert_eq!(brought_in, [false; 3], "{text}");
    }
    (found.case, judge)
}

fn reduced(wanted: &[&str]) -> String {
    run(wanted, &Setting::default(), None).0.text
}

#[test]
fn an_instruction_is_left_with_arguments_for_operands_and_its_result_returned() {
    let setting = Setting::default();
    let (case, _) = run(&["srem i32 %", "ret i32", "-needed"], &setting, None);
    assert!(
        case.text.contains(" = srem i32 %a, 7\n  ret i32 %"),
        "{}",
        case.text
    );
    assert_eq!(case.text.lines().count(), 4, "{}", case.text);
    assert_eq!(case.function, "f");
    assert_eq!(case.options, ["-needed"]);
}

#[test]
fn the_line_at_fault_is_cut_out_by_the_first_try() {
    let line = PROGRAM.lines().position(|it| it.contains("srem")).unwrap();
    let setting = Setting {
        line: Some(line as u32 + 1),
        ..Setting::default()
    };
    let (_, judge) = run(&["srem"], &setting, None);
    assert_eq!(judge.sizes[..2], [22, 5]);
    assert!(judge.offered[0].contains("  store i32 %v, ptr %"));
}

#[test]
fn a_slice_takes_in_the_users_of_its_line_if_it_must() {
    let line = PROGRAM
        .lines()
        .position(|it| it.contains("mul nsw"))
        .unwrap();
    let setting = Setting {
        line: Some(line as u32 + 1),
        ..Setting::default()
    };
    let (_, judge) = run(&["mul", "call i32 @helper"], &setting, None);
    let third = &judge.offered[2];
    assert!(
        third.contains("call i32 @helper") && !third.contains("srem"),
        "{third}"
    );
}

#[test]
fn only_the_words_that_matter_stay() {
    let expected = r#"define void @f(i32 %a) #0 {
  %v = shl nuw i32 %a, 1
  ret void
}

attributes #0 = { "target-features"="+m" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"ilp32"}
"#;
    assert_eq!(reduced(&["shl nuw", "+m", "ilp32"]), expected);
}

#[test]
fn a_global_becomes_an_argument_unless_it_is_needed() {
    let expected = "define void @f(ptr %p) {\n  %v = load i32, ptr %p, align 4\n  ret void\n}\n";
    assert_eq!(reduced(&["load"]), expected);
    let text = reduced(&["load i32, ptr @table"]);
    assert!(
        text.starts_with("@table = external global [2 x i32]\n\ndefine"),
        "{text}"
    );
}

#[test]
fn control_flow_that_is_needed_stays_valid() {
    for (wanted, most) in [
        (&["phi i32 [ 0", "add", "icmp slt", "br i1"][..], 7),
        (&["i32 2, label"], 3),
        (&["landingpad"], 4),
        (&["i32 @thrower(ptr "], 2),
        (&["[ 5, %entry ], [ 5, %entry ]"], 4),
    ] {
        let setting = Setting::default();
        let (case, judge) = run(wanted, &setting, None);
        assert!(
            judge.sizes.last() <= Some(&most),
            "{wanted:?}: {}",
            case.text
        );
    }
}

#[test]
fn a_compiler_from_before_opaque_pointers_gets_typed_ones() {
    let text = "define i8 @f(i8 %n) {\n  %a = mul i8 %n, 3\n  %b = add i8 %a, 1\n  ret i8 %b\n}\n";
    for (needs_typed_pointers, store) in [(true, "i8* %p"), (false, "ptr %p")] {
        let start = Case {
            text: text.to_owned(),
            function: "f".to_owned(),
            options: Vec::new(),
        };
        let mut judge = Words {
            wanted: &["mul"],
            offered: Vec::new(),
            sizes: Vec::new(),
            stop: None,
        };
        let setting = Setting {
            needs_typed_pointers,
            ..Setting::default()
        };
        reduce(start, (), &setting, &mut judge);
        assert!(judge.offered.iter().any(|it| it.contains(store)));
    }
}

#[test]
fn stopping_keeps_the_best_so_far_and_tries_no_more() {
    let setting = Setting::default();
    let (case, judge) = run(&["srem"], &setting, Some(8));
    assert_eq!(judge.offered.len(), 8);
    assert!(judge.offered[..7].contains(&case.text) && case.text.contains("srem"));
    assert!(judge.sizes.last() < judge.sizes.first());
}

//! Globals, function headers and types.

use dagdbg_ir::{
    CallingConvention, GlobalKind, Linkage, Module, Name, TlsModel, Visibility, quote_name,
};

use crate::module;

#[test]
fn a_module_can_be_shared_between_threads() {
    let module = module("define void @f() { ret void }");
    let id = module.find_function("f").unwrap();
    let body = std::thread::scope(|scope| scope.spawn(|| module.body(id)).join().unwrap());
    assert_eq!(body, module.body(id));
}

#[test]
fn settings_are_kept() {
    let module = module(
        r#"source_filename = "a\5Cb.c"
        target datalayout = "e-p:16:16"
        target triple = "msp430"
        module asm "nop"
        ^0 = module: (path: "a.o", hash: (0, 0))
        ^1 = blockcount: 3"#,
    );
    assert_eq!(module.source_filename(), Some("a\\b.c"));
    assert_eq!(module.data_layout(), Some("e-p:16:16"));
    assert_eq!(module.triple(), Some("msp430"));
    assert_eq!(module.assembly(), ["nop"]);
}

#[test]
fn a_variable_keeps_its_properties() {
    let module = module(
        r#"$c = comdat any
        @v = weak_odr dso_local hidden thread_local(localexec) unnamed_addr constant i8 1,
            section ".s", comdat($c), align 16, !dbg !0 #0
        @0 = external local_unnamed_addr global i32
        @a = internal alias i8, ptr @v"#,
    );
    let globals: Vec<_> = module.globals().map(|(_, global)| global).collect();
    let first = globals[0];
    assert_eq!(
        (first.linkage, first.visibility),
        (Linkage::WeakOdr, Visibility::Hidden)
    );
    assert_eq!(
        (first.thread_local, first.align, first.line),
        (Some(TlsModel::LocalExec), Some(16), 2)
    );
    assert_eq!(first.section.as_deref(), Some(".s"));
    assert_eq!(first.comdat, Some(Name::Text("c".into())));
    assert!(first.dso_local && first.unnamed_addr && !globals[1].unnamed_addr);
    assert_eq!(globals[1].name, Name::Number(0));
    assert!(matches!(&globals[2].kind, GlobalKind::Alias(target) if target.ty.is_pointer()));
    let variables = module
        .variables()
        .map(|(_, variable)| (variable.constant, variable.initializer.is_some()));
    assert_eq!(
        variables.collect::<Vec<_>>(),
        [(true, true), (false, false)]
    );
}

#[test]
fn a_function_keeps_its_header_and_text() {
    let source =
        "define internal msp430_intrcc { i8, i8 } @f(ptr sret(i8) inreg %p, i8 signext, ...)
        #1 noreturn section \".isr\" align 2 prefix { i8 } { i8 1 } {\n  unreachable ; }\n}";
    let module = module(&format!(
        "declare !dbg !0 zeroext i1 @g() nounwind\n\n{source} ; after\n\
         attributes #1 = {{ \"target-features\"=\"+m,-c\" alignstack=8 }}"
    ));
    let ids: Vec<_> = module.definitions().map(|(id, _)| id).collect();
    assert_eq!(ids, [module.find_function("f").unwrap()]);
    let function = module.function(ids[0]);
    assert_eq!((module.source(ids[0]), function.line), (source, 3));
    assert_eq!(function.ty.to_string(), "{ i8, i8 } (ptr, i8, ...)");
    assert_eq!(
        function.convention,
        CallingConvention::Other("msp430_intrcc".into())
    );
    let [pointer, byte] = &function.parameters[..] else {
        panic!()
    };
    assert!(pointer.attributes.sret && pointer.attributes.inreg && byte.attributes.signext);
    assert_eq!(function.target_features(), Some("+m,-c"));
    let values =
        ["noreturn", "alignstack", "prefix", "nounwind"].map(|key| function.attribute(key));
    assert_eq!(values, [Some(""), Some("8"), Some("{ i8 } { i8 1 }"), None]);
    let global = module.global(function.global);
    assert_eq!(
        (global.section.as_deref(), global.align),
        (Some(".isr"), Some(2))
    );
    assert_eq!(module.body(ids[0]).unwrap().block_count(), 1);
}

#[test]
fn a_global_displays_in_its_modules_style() {
    let shown = |rest: &str| {
        let module: Module = module(&format!("declare i32 @report(i32)\n{rest}"));
        module
            .global(module.find_global("report").unwrap())
            .to_string()
    };
    let (typed, opaque) = ("i32 (i32)* @report", "ptr @report");
    assert_eq!(shown(""), typed);
    assert_eq!(
        shown("@ptr = global [5 x i8] c\" ptr \" ; a ptr here"),
        typed
    );
    assert_eq!(shown("define void @f(i8* %ptr) { ptr: ret void }"), typed);
    assert_eq!(
        shown("define void @f(i8* %p) { load i8,ptr %p ret void }"),
        opaque
    );
    assert_eq!(shown("!0 = !{!\"clang version 14.0.6\"}"), typed);
    assert_eq!(shown("!0 = !{!\"clang version 22.1.0\"}"), opaque);
}

#[test]
fn types_display_as_they_are_written() {
    for written in [
        "i1024",
        "ptr addrspace(3)",
        "i8 addrspace(1)**",
        "void (...)*",
        "i32 (i8*, ...)* (i1)*",
        "[4 x [0 x bfloat]]",
        "<vscale x 2 x i64>",
        "{}",
        "<{ i8, { %\"a b\", %0 } }>",
        "target(\"riscv.vector.tuple\", <vscale x 8 x i8>, 2)",
    ] {
        let module = module(&format!(
            "@g = external global {written}\n%\"a b\" = type opaque\n%0 = type {{ %0* }}"
        ));
        assert_eq!(
            module.globals().next().unwrap().1.value_type.to_string(),
            written
        );
    }
}

#[test]
fn a_type_alias_is_replaced() {
    let module = module("%word = type i16\n%words = type [2 x %word]\n@g = external global %words");
    assert_eq!(
        module.globals().next().unwrap().1.value_type.to_string(),
        "[2 x i16]"
    );
}

#[test]
fn names_are_quoted_when_they_must_be() {
    for (name, quoted) in [
        ("a.b-c_1", "a.b-c_1"),
        ("1a", r#""1a""#),
        ("", r#""""#),
        ("a$b", r#""a$b""#),
        ("\"\\\x1bé", r#""\22\\\1B\C3\A9""#),
    ] {
        assert_eq!(quote_name(name), quoted);
        assert!(
            module(&format!("declare void @{quoted}()"))
                .find_function(name)
                .is_some()
        );
    }
}

#[test]
fn the_top_level_is_the_same_unless_an_edit_can_reach_another_function() {
    let text = "@g = global i8 1
        define void @f() { br label %end end: ret void }
        define void @edited(i8 %x) { ret void }
        define void @h() { call void @llvm.thing(i8 0) ret void }
        attributes #0 = { cold }";
    let body = |new: &str| text.replace("{ ret void }", &format!("{{\n{new}\nret void }}"));
    let is_same = |changed: String| module(text).has_same_top_level(&module(&changed));
    assert!(is_same(body("add i8 %x, 1")));
    assert!(is_same(format!("; a comment\n\n{text}\n; and another")));
    for changed in [
        text.replace("i8 1", "i8 2"),
        text.replace("%x", "zeroext %x"),
        text.replace("cold", "optsize"),
        body("freeze ptr blockaddress(@f, %end)"),
        body("call void @llvm.thing(i16 0)"),
        body("call void @llvm.other()"),
    ] {
        assert!(!is_same(changed.clone()), "{changed}");
    }
}

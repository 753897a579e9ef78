use super::{Extent, Module};

fn cut(text: &str, function: &str) -> String {
    let module = Module::new(text.to_owned());
    module.cut(&Extent::Alone, function).without_gaps()
}

#[test]
fn other_bodies_become_declarations() {
    let module = r#"; define void @commented() {
@text = constant [3 x i8] c"}\0A{"
define internal fastcc { i32, i8 } @pair(ptr byval({ i8 }) %p) unnamed_addr #0 section "s" !dbg !4 {
  call void asm "}", ""() ; }
  ret { i32, i8 } zeroinitializer
}
define linkonce_odr void @"odd name"(i32 %a,
    i32 %b) comdat personality ptr @p
{ ret void }
define void @data() prefix { i8 } { i8 1 } {
  ret void
}
define void @kept() {
  novel_instruction { 1 }
}
"#;
    let expected = r#"; define void @commented() {
@text = constant [3 x i8] c"}\0A{"
declare dso_local fastcc { i32, i8 } @pair(ptr byval({ i8 }) %p) unnamed_addr #0

declare void @"odd name"(i32 %a,
    i32 %b)

declare void @data()

define void @kept() {
  novel_instruction { 1 }
}
"#;
    assert_eq!(
        Module::new(module.to_owned()).functions(),
        ["pair", "odd name", "data", "kept"]
    );
    assert_eq!(cut(module, "kept"), expected);
}

#[test]
fn an_alias_of_a_cut_function_is_declared() {
    let module = "@a = weak_odr hidden unnamed_addr alias void (ptr), ptr @f
@b = alias void (), ptr @g
@c = alias i32, ptr @variable
define void @f(ptr %p) { ret void }
define void @g() { ret void }
";
    let expected = "declare hidden void @a(ptr)
@b = alias void (), ptr @g
@c = alias i32, ptr @variable
declare void @f(ptr %p)
define void @g() { ret void }
";
    assert_eq!(cut(module, "g"), expected);
}

#[test]
fn a_function_whose_block_a_global_names_keeps_its_body() {
    let module = "@labels = global ptr blockaddress(@f, %b)
define void @f() { b: ret void }
define void @g() { ret void }
";
    assert_eq!(cut(module, "g"), module);
}

#[test]
fn machine_ir_is_cut_by_document() {
    let module = "--- |\n  define void @f() { ret void }\n  define void @g() { ret void }\n...\n\
                  ---\nname: f\n...\n---\nname: 'g'\n...\n";
    let expected =
        "--- |\n  declare void @f()\n  define void @g() { ret void }\n...\n\n---\nname: 'g'\n...\n";
    assert_eq!(cut(module, "g"), expected);
    assert_eq!(Module::new(module.to_owned()).extension(), "mir");
}

#[test]
fn callees_are_followed_through_other_functions() {
    let module = "define void @a() { call void @b() }
define void @b() { call void @\"c d\"() call void @a() }
define void @\"c d\"() { ret void }
define void @caller() { call void @a() }
";
    let mut callees = Vec::from_iter(Module::new(module.to_owned()).callees("a"));
    callees.sort();
    assert_eq!(callees, ["b", "c d"]);
}

//! One case per kind of bad input. `«` and `»` mark the text that the error must point at.

use crate::{module, read};

fn assert_error(marked: &str, message: &str) {
    let (before, rest) = marked.split_once('«').unwrap();
    let (culprit, after) = rest.split_once('»').unwrap();
    let error = read(&format!("{before}{culprit}{after}")).unwrap_err();
    let line = before.split('\n').count();
    let column = before.split('\n').next_back().unwrap().chars().count() + 1;
    assert_eq!(error.to_string(), format!("{line}:{column}: {message}"));
    assert_eq!(error.length as usize, culprit.chars().count());
}

/// Each case's text is a whole file, or what `$wrap` makes a file of.
macro_rules! cases {
    ($wrap:expr; $($name:ident: $text:literal => $message:literal,)*) => {
        $(#[test]
        fn $name() {
            assert_error(&$wrap($text), $message);
        })*
    };
}

fn in_function(instructions: &str) -> String {
    format!("define i32 @f(i32 %n, i1 %c, ptr %p, <2 x i8> %v) {{\nentry:\n{instructions}\n}}")
}

#[test]
fn a_declaration_has_no_body() {
    let module = module("\ndeclare void @f()");
    let error = module.body(module.find_function("f").unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "2:1: `@f` is only declared; it has no body"
    );
}

cases! { String::from;
    not_ir: "«int» main() {}"
        => "expected a function, a global or another top-level item, found `int`",
    control_character: "«\x1b»[2J"
        => "expected a function, a global or another top-level item, found `\\u{1b}`",
    mistyped_item: "declare void @f()\n«defin» void @g()"
        => "expected a function, a global or another top-level item, found `defin`",
    extra_brace: "define void @f() { ret void }\n«}»"
        => "expected a function, a global or another top-level item, found `}`",
    unclosed_body: "define void @f() «{»\nret void\ndefine void @g() { ret void }"
        => "this `{` is never closed",
    unopened_body: "«define» i8 @f()\n%x = add i8 1, 1\nret i8 %x }"
        => "a `define` needs a body that starts with `{`",
    declaration_with_body: "declare void @f() «{» ret void }"
        => "a function with a body starts with `define`, not `declare`",
    unclosed_string: "target triple = «\"riscv32»\n@g = global i8 0"
        => "this string has no closing quote on its line",
    name_not_utf8: "declare void «@\"\\FF\"»()" => "the escapes here do not spell valid UTF-8",
    column_counts_characters: "@\"größe\" = global «int» 0" => "expected a type, found `int`",
    mistyped_return_type: "declare «int» @f()" => "expected a type, found `int`",
    global_twice: "@g = global i8 0\ndeclare void «@g»()" => "`@g` is already defined on line 1",
    parameter_twice: "declare void @f(i8 %a, i8 «%a»)" => "`%a` is defined twice",
    void_parameter: "declare void @f(«void»)" => "a parameter cannot have type `void`",
    extended_float: "declare void @f(«float zeroext»)"
        => "only an integer can be `zeroext` or `signext`, not `float`",
    extended_twice: "declare void @f(i8 zeroext «signext»)"
        => "a value cannot be both `zeroext` and `signext`",
    integer_by_value: "declare void @f(«i8 byval(i8)»)"
        => "only a pointer can be `byval` or `sret`, not `i8`",
    undefined_global: "@g = global ptr «@h»" => "`@h` is not defined or declared",
    no_initializer: "@g = global «i8»\n@h = global i8 0" => "expected a value after `i8`",
    alias_cycle: "«@a» = alias i8, ptr @b\n@b = alias i8, ptr @a"
        => "the alias `@a` leads back to itself",
    odd_alignment: "@g = global i8 0, align «3»"
        => "an alignment must be a power of two, at most 4294967296",
    undefined_type: "@g = external global «%t»" => "expected a type, but no type is named `%t`",
    type_twice: "%t = type {}\n«%t» = type opaque" => "the type `%t` is defined twice",
    struct_in_itself: "«%a» = type { [1 x %b] }\n%b = type { %a }"
        => "this struct contains itself; use a pointer",
    huge_array: "@g = external global «[4611686018427387904 x i32]»"
        => "this type is too large for a 64-bit address space",
    huge_struct: "«%a» = type { [4294967296 x %b] }\n%b = type { [4294967296 x i8] }"
        => "this type is too large for a 64-bit address space",
    opaque_variable: "%t = type opaque\n@g = global «{ %t }» zeroinitializer"
        => "`{ %t }` has no size",
    zero_width: "@g = global «i0» 0" => "an integer type has from 1 to 65536 bits",
    empty_vector: "@g = external global <«0» x i8>" => "a vector has from 1 to 65536 elements",
    vector_of_structs: "@g = external global <2 x «{}»>" => "a vector cannot hold `{}`",
    void_pointer: "declare void @f(void«*»)"
        => "there is no pointer to `void`; write `ptr` or `i8*`",
    negative_length: "@g = external global [«-1» x i8]" => "this number is out of range",
    inexact_float: "@g = global float «0.1»"
        => "`0.1` is not an exact `float`; write its bits in hexadecimal",
    integer_for_pointer: "@g = global ptr «0»" => "`0` is not a value of type `ptr`",
    short_string: "@g = global [3 x i8] «c\"ab\"»" => "expected type `[3 x i8]`, found `[2 x i8]`",
    long_array: "@g = global [1 x i8] «[i8 1, i8 2]»"
        => "`[1 x i8]` has length 1, but this constant has length 2",
    wrong_field: "@g = global { i8 } { «i16» 1 }" => "expected type `i8`, found `i16`",
    wrong_packing: "@g = global <{ i8 }> «{» i8 1 }"
        => "a constant of type `<{ i8 }>` cannot start with this bracket",
    wrong_expression_type: "@g = global i8 «ptrtoint (ptr @g to i16)»"
        => "expected type `i8`, found `i16`",
    wrong_pointee: "define i8 @f(i16* %p) { %x = load i8, «i16*» %p ret i8 %x }"
        => "expected a pointer to `i8`, found `i16*`",
    wrong_intrinsic_type: "declare void @llvm.trap()\ndefine void @f(ptr %p) { call i8 «@llvm.trap»() ret void }"
        => "`@llvm.trap` has type `void ()`, not `i8 ()`",
    address_of_no_block: "@g = global ptr blockaddress(@f, «%b»)\ndefine void @f() { ret void }"
        => "no block has the label `%b`",
    address_in_declaration: "@g = global ptr blockaddress(@f, «%b»)\ndeclare void @f()"
        => "`@f` has no body, and so no blocks",
}

cases! { in_function;
    unknown_opcode: "%x = «ad» i32 1, 2" => "there is no instruction called `ad`",
    unknown_opcode_after_call: "call void %p()\n«retrun» i32 0"
        => "there is no instruction called `retrun`",
    unfinished_line: "%x = add i32 «%n»\nret i32 %x" => "expected `,` after `%n`",
    misplaced_flag: "%x = and «nsw» i32 1, 2" => "`nsw` does not apply to `and`",
    undefined_value: "ret i32 «%x»" => "`%x` is not defined",
    value_twice: "«%n» = add i32 1, 2" => "`%n` is defined twice",
    undefined_label: "br label «%nowhere»" => "no block has the label `%nowhere`",
    label_twice: "ret i32 0\n«entry:» ret i32 1" => "the label `%entry` is defined twice",
    label_as_value: "ret i32 «%entry»" => "`%entry` is a label, not a value",
    value_as_label: "br label «%n»" => "`%n` is a value, not a label",
    named_store: "«%x» = store i32 0, ptr %p" => "this `store` has no result to name",
    wrong_operand_type: "%x = add i64 1, «%n»" => "`%n` has type `i32`, not `i64`",
    wrong_forward_type: "ret i32 «%x»\nb: %x = add i8 1, 1" => "`%x` has type `i8`, not `i32`",
    float_add_of_integers: "%x = fadd «i32» %n, %n"
        => "`fadd` needs floating-point operands, not `i32`",
    integer_compare_of_floats: "%x = icmp eq «float» 0.0, 0.0"
        => "`icmp` needs integer or pointer operands, not `float`",
    wide_condition: "br «i32» %n, label %a, label %b" => "expected type `i1`, found `i32`",
    select_arms_differ: "%x = select i1 %c, i32 %n, «i8» 0" => "expected type `i32`, found `i8`",
    select_on_integer: "%x = select «i32 %n, i8 1», i8 0"
        => "a condition of type `i32` cannot select a `i8`",
    widening_trunc: "%x = trunc i32 %n to «i64»"
        => "`trunc` turns an integer into a narrower one, not `i32` into `i64`",
    resizing_bitcast: "%x = bitcast i32 %n to «double»"
        => "`bitcast` turns a pointer into a pointer, or a number or vector \
            into one of the same size, not `i32` into `double`",
    reshaping_cast: "%x = zext <2 x i8> %v to «i32»"
        => "`<2 x i8>` and `i32` differ in their number of elements",
    load_from_integer: "%x = load i8, «i32» %n" => "expected a pointer to `i8`, found `i32`",
    load_of_void: "load «void», ptr %p" => "`void` has no size",
    releasing_load: "%x = load atomic i8, ptr %p «release», align 1"
        => "the ordering `release` is not allowed here",
    odd_atomic: "atomicrmw add ptr %p, «i7» 1 seq_cst" => "`i7` cannot be accessed atomically",
    field_out_of_range: "getelementptr { i8 }, ptr %p, i32 0, «i32 1»" => "`{ i8 }` has no field 1",
    variable_field: "getelementptr { i8 }, ptr %p, i32 0, «i32 %n»"
        => "an index into `{ i8 }` must be an `i32` constant",
    index_into_scalar: "getelementptr i8, ptr %p, i32 0, «i32 0»"
        => "there is nothing inside `i8` to index",
    member_out_of_range: "extractvalue [2 x i8] undef, «2»" => "`[2 x i8]` has no member 2",
    wrong_member_type: "insertvalue { i8 } undef, «i32 %n, 0»" => "expected type `i8`, found `i32`",
    lane_out_of_range: "shufflevector <2 x i8> %v, <2 x i8> %v, «<1 x i32> <i32 4>»"
        => "each entry of this mask must be `poison` or a number below 4",
    wrong_return_type: "ret «void»" => "`@f` returns `i32`, not `void`",
    no_terminator: "%x = add i32 1, 2\n«next:» ret i32 0"
        => "the block `%entry` must end in a terminator, such as `ret` or `br`, before this",
    branch_to_entry: "br label «%entry»" => "nothing may branch to the entry block",
    duplicate_case: "switch i8 0, label %a [ i8 255, label %a «i8 -1», label %a ]"
        => "this `switch` already has a case for this value",
    wrong_argument_type: "call void (i8, ...) %p(«i32» %n)" => "expected type `i8`, found `i32`",
    too_few_arguments: "call void (i8, ...) %p«()»"
        => "`void (i8, ...)` takes at least 1 argument, not 0",
    argument_without_sigil: "call void %p(i32 «n»)" => "expected a value, found `n`",
    undefined_value_in_bundle: "call void %p() [ \"tag\"(i32 «%x») ]\nret i32 0"
        => "`%x` is not defined",
    assembly_lacks_output: "call i32 asm \"\", «\"=*m\"»(ptr %p)"
        => "the number of outputs is 0 here, but 1 in the call's result",
    assembly_lacks_input: "call i32 asm \"\", «\"=r,r,~{x}\"»()"
        => "the number of inputs is 1 here, but 0 in the call's arguments",
    assembly_output_last: "call i32 asm \"\", «\"r,=r\"»(i32 0)" => "the outputs must come first",
    phi_in_entry: "«phi» i8 [ 0, %entry ]"
        => "the entry block has no predecessors, so it cannot hold a `phi`",
    late_phi: "br label %a\na: freeze i8 0\n«phi» i8 [ 0, %entry ]"
        => "a `phi` must come before its block's other instructions",
    phi_lacks_edge: "br label %a\na: «phi» i8 [ 0, %entry ]\nbr label %a"
        => "this `phi` has no value for the predecessor `%a`",
    phi_invents_edge: "br label %a\na: «phi» i8 [ 0, %entry ], [ 0, %a ]\nret i32 0"
        => "this `phi` names `%a`, which does not branch to `%a`",
    phi_lacks_second_edge: "br i1 %c, label %a, label %a\na: «phi» i8 [ 0, %entry ]\nret i32 0"
        => "this `phi` needs one entry per edge from `%entry`: 2, not 1",
    phi_disagrees: "br i1 %c, label %a, label %a\na: «phi» i8 [ 0, %entry ], [ 1, %entry ]\nret i32 0"
        => "this `phi` has two different values for `%entry`",
    own_operand: "%x = add i32 «%x», 1\nret i32 0"
        => "`%x` may be used here before its definition on line 3 has run",
    defined_on_one_path: "br i1 %c, label %a, label %b\na: %x = freeze i32 0\nbr label %b\nb: ret i32 «%x»"
        => "`%x` may be used here before its definition on line 4 has run",
    phi_value_from_later: "br label %a\na: %x = phi i32 [ «%x», %entry ]\nret i32 0"
        => "`%x` may be used here before its definition on line 4 has run",
    invoke_result_after_unwinding: "%x = invoke i32 %p() to label %a unwind label %b\n\
        b: landingpad i8 cleanup\nbr label %a\na: ret i32 «%x»"
        => "`%x` may be used here before its definition on line 3 has run",
}

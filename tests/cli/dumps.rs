//! `dagdbg check` on pairs of dumps, as a log of llc has them: what it finds, and what it blames.

use crate::Workspace;

/// What `check` prints for a block whose first combine turns the nodes `before` into `after`.
///
/// Both may use the arguments `t1` to `t3`, and end in `t20`, which is returned if it is a value.
fn check(machine: &str, [before, after]: [&str; 2]) -> String {
    let dump = |title: &str, nodes: &str| {
        let mut lines = vec!["t0: ch = EntryToken".to_owned()];
        lines.extend((1..=3).map(|n| format!("t{n}: i32,ch = CopyFromReg t0, Register:i32 %{n}")));
        lines.extend(nodes.lines().map(|line| line.trim().to_owned()));
        if nodes.contains("t20: ch") {
            lines.push(format!("t22: ch = {machine}::RET_GLUE t20"));
        } else {
            lines.push("t21: ch,glue = CopyToReg t0, Register:i32 $r0, t20".to_owned());
            lines.push(format!(
                "t22: ch = {machine}::RET_GLUE t21, Register:i32 $r0, t21:1"
            ));
        }
        let (count, lines) = (lines.len(), lines.join("\n  "));
        format!("{title} selection DAG: %bb.0 'f:'\nSelectionDAG has {count} nodes:\n  {lines}\n\n")
    };
    let workspace = Workspace::new();
    workspace.write(
        "f.log",
        dump("Initial", before) + &dump("Optimized lowered", after),
    );
    let output = workspace.run("check f.log");
    output.stdout + &output.stderr
}

#[track_caller]
fn blames(node: &str, dags: [&str; 2]) {
    let report = check("X86ISD", dags);
    assert!(report.contains(&format!("  node    {node}: ")), "{report}");
}

#[test]
fn the_extension_of_a_wrong_value_is_not_blamed() {
    let before = "t4: i13 = truncate t1
        t5: i13 = rotr t4, Constant:i13<9>
        t6: i13 = rotl t5, Constant:i13<7>
        t20: i32 = any_extend t6";
    blames("t6", [before, "t20: i32 = freeze t1"]);
}

#[test]
fn the_users_that_were_rewritten_rightly_are_not_blamed() {
    let before = "t4: i32 = sdiv t1, Constant:i32<4>
        t5: i32 = mul t4, Constant:i32<8>
        t6: i32 = sub t5, Constant:i32<-3>
        t20: i32 = xor t6, t2";
    let after = "t10: i32 = sra t1, Constant:i32<2>
        t11: i32 = shl t10, Constant:i32<3>
        t12: i32 = add t11, Constant:i32<3>
        t20: i32 = xor t12, t2";
    blames("t4", [before, after]);
}

#[test]
fn an_operand_that_died_with_a_wrong_fold_is_not_blamed() {
    let before = "t4: i32 = mul t1, t2
        t5: i32 = and t4, t3
        t20: i32 = add t5, t1";
    blames("t5", [before, "t20: i32 = add Constant:i32<0>, t1"]);
}

#[test]
fn a_store_that_was_merged_wrongly_is_blamed() {
    let before = "t4: i32 = add t1, Constant:i32<1>
        t5: i32 = srl t2, Constant:i32<9>
        t6: ch = store<(store (s8)), trunc to i8> t0, t2, t1, undef:i32
        t7: ch = store<(store (s8)), trunc to i8> t0, t5, t4, undef:i32
        t20: ch = TokenFactor t6, t7";
    let after = "t8: ch = store<(store (s16)), trunc to i16> t0, t2, t1, undef:i32
        t20: ch = TokenFactor t8";
    blames("t7", [before, after]);
}

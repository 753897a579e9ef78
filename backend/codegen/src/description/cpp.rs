//! Finds the C++ that a description has for LLVM and that dagdbg cannot run. What depends on it is
//! not used, and each piece is reported with what to write in its place.

use super::expression::Expression;
use super::fields::{Def, Loaded};
use super::machine_rules::MachineRules;
use super::{Lookup, Properties, TargetWarning, convention};

pub(super) fn find(lookup: &Lookup<'_>, rules: &MachineRules) -> Loaded<Vec<TargetWarning>> {
    let mut found = Vec::new();
    let mut report = |def: Def<'_>, what: String, instead: &str| {
        found.push(TargetWarning {
            location: def.location(),
            message: format!("{what} is C++, which dagdbg cannot run; {instead}"),
        });
    };
    for (class, field) in [
        ("PatFrag", "PredicateCode"),
        ("PatFrag", "ImmediateCode"),
        ("SDNodeXForm", "XFormFunction"),
    ] {
        let is_cpp = |def: &Def<'_>| {
            def.string(field)
                .is_ok_and(|it| Expression::is_cpp(it) && Expression::parse(it).is_err())
        };
        for def in lookup.all(class).filter(is_cpp) {
            let instead = "write an expression of `Imm` or `N->getSExtValue()`, or leave it out";
            report(def, format!("the code of `{}`", def.name()), instead);
        }
    }
    for def in lookup
        .all("Predicate")
        .filter(|it| lookup.features.of_predicate(*it).needs_cpp())
    {
        let what = format!("the condition of `{}`", def.name());
        report(
            def,
            what,
            "write the name of a SubtargetFeature, as in Predicate<\"mul\">",
        );
    }
    for def in lookup.all("ComplexPattern") {
        let function = def.string("SelectFunc")?;
        if lookup
            .all("AddressMode")
            .all(|mode| mode.string("SelectFunc") != Ok(function))
        {
            let instead =
                format!("write `def : AddressMode<{function:?}, ...>` for each form of address");
            report(def, format!("`{function}`"), &instead);
        }
    }
    for def in lookup.all("Operand") {
        let method = def.string("PrintMethod")?;
        if !method.is_empty() && rules.printers.iter().all(|it| it.heading.name != method) {
            let instead = format!("write `def : OperandPrinter<{method:?}, (ops ...), \"...\">`");
            report(def, format!("`{method}`"), &instead);
        }
    }
    for def in lookup.all("CCIf") {
        if convention::written_condition(lookup, def)?.is_none() {
            let what = format!("the condition {:?}", def.string("Predicate")?);
            report(
                def,
                what,
                "use CCIfType, CCIfHolds or another of the CCIf classes",
            );
        }
    }
    for def in lookup.all("CCCustom") {
        let what = format!("`{}`", def.string("FuncName")?);
        report(
            def,
            what,
            "write its actions; `HomedRegisters` gives registers room on the stack",
        );
    }
    for def in lookup
        .all("UndeclaredIntrinsic")
        .filter(|it| it.name().starts_with("int_"))
    {
        let instead = format!("declare it here with `def {} : Intrinsic<...>`", def.name());
        report(
            def,
            format!("the declaration of `{}`, in LLVM's own files,", def.name()),
            &instead,
        );
    }
    for (opcode, pseudo) in lookup.instructions.iter() {
        if pseudo.is(Properties::CUSTOM_INSERTER) && rules.inserters.get(opcode).is_empty() {
            found.push(TargetWarning {
                location: pseudo.location.clone(),
                message: format!(
                    "`{}` has no CustomInserter; write one in place of LLVM's C++",
                    pseudo.name
                ),
            });
        }
    }
    Ok(found)
}

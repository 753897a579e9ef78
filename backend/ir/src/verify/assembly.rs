//! The constraints of inline assembly must match the call that runs it.

use crate::{FunctionType, Module, Type};

pub(crate) fn constraints(module: &Module, text: &str, ty: &FunctionType) -> Result<(), String> {
    let (mut outputs, mut inputs) = (0, 0);
    let mut past_outputs = false;
    for constraint in text.split(',').filter(|_| !text.is_empty()) {
        match constraint.as_bytes() {
            [] | [b'='] => return Err("one of these constraints is empty".to_owned()),
            [b'=', ..] if past_outputs => return Err("the outputs must come first".to_owned()),
            // An indirect output is written through a pointer, which is an argument.
            [b'=', b'*', ..] => inputs += 1,
            [b'=', ..] => outputs += 1,
            // Clobbers and labels have no operand.
            [b'~' | b'!', ..] => {}
            _ => inputs += 1,
        }
        past_outputs |= !constraint.starts_with('=');
    }
    let results = match &ty.return_type {
        Type::Void => 0,
        result => module
            .struct_type(result)
            .map_or(1, |body| body.fields.len()),
    };
    let arguments = ty.parameters.len();
    if ty.varargs {
        Err("inline assembly cannot take variable arguments".to_owned())
    } else if outputs != results {
        Err(format!(
            "the number of outputs is {outputs} here, but {results} in the call's result"
        ))
    } else if inputs != arguments {
        Err(format!(
            "the number of inputs is {inputs} here, but {arguments} in the call's arguments"
        ))
    } else {
        Ok(())
    }
}

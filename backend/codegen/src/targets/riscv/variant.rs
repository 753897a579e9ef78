//! RISC-V's ABI names, code models and features, as far as they change what code must do.

use crate::description::Description;
use crate::description::variant::{Request, Variant};

/// The backend leaves these alone when asked to. The others carry arguments, the return address,
/// the frame or a far jump's address.
const RESERVABLE: [u32; 19] = [
    2, 3, 4, 5, 7, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30,
];

pub(super) fn read(request: &Request<'_>, target: &Description) -> Variant {
    let abi = request.module.flag("target-abi");
    let lists_features = abi.is_some() || request.function.target_features().is_some();
    let code_model = request.module.flag("Code Model");
    let reserved = reserved_numbers(request);
    let named = |number| target.register_named(&format!("x{number}"));
    Variant {
        // In LLVM no extension is on unless it is listed.
        implied_features: if lists_features { "-m" } else { "" },
        obstacle: obstacle(request, abi, code_model, &reserved),
        float_register_bits: float_register_bits(request, abi),
        has_vector_registers: request.has_feature("v") || request.has_feature("zve32x"),
        has_relative_addresses: code_model == Some(MEDIUM),
        reserved: reserved.into_iter().filter_map(named).collect(),
    }
}

/// The numbers of LLVM's code models. clang calls the medium one `medany`.
const MEDIUM: &str = "3";
const LARGE: &str = "4";

fn obstacle(
    request: &Request<'_>,
    abi: Option<&str>,
    code_model: Option<&str>,
    reserved: &[u32],
) -> Option<String> {
    let suffix = abi.map(|abi| abi.trim_start_matches("ilp32").trim_start_matches("lp64"));
    if request.has_feature("e") || suffix == Some("e") {
        Some("RISC-V's E base or its ABIs, which have 16 registers".to_owned())
    } else if !matches!(suffix, None | Some("" | "f" | "d" | "q")) {
        abi.map(|abi| format!("the ABI `{}`", abi.escape_debug()))
    } else if code_model == Some(LARGE) {
        Some("the large code model".to_owned())
    } else if request.has_feature("tagged-globals") {
        Some("the feature `tagged-globals`".to_owned())
    } else {
        let needed = reserved.iter().find(|it| !RESERVABLE.contains(it))?;
        Some(format!("reserving x{needed}, which it needs itself"))
    }
}

fn reserved_numbers(request: &Request<'_>) -> Vec<u32> {
    let switches = request.switches().filter(|it| it.contains("reserve-x"));
    let names = switches.map(|switch| switch.trim_start_matches(['+', '-']));
    let wanted = names.filter(|name| request.has_feature(name));
    wanted
        .filter_map(|name| name.strip_prefix("reserve-x")?.parse().ok())
        .collect()
}

/// Without a name, the ABI is the one that suits the features. As in LLVM, switching off the
/// extension that an ABI needs leaves the soft-float one.
fn float_register_bits(request: &Request<'_>, abi: Option<&str>) -> u32 {
    let is_off = |name| request.overrides.split(',').any(|it| it.trim() == name);
    match abi.and_then(|abi| abi.chars().last()) {
        _ if is_off("-f") => 0,
        Some('f') => 32,
        _ if is_off("-d") => 0,
        Some('d') => 64,
        Some('q') => 128,
        Some(_) => 0,
        None if request.has_feature("d") => 64,
        None if request.has_feature("f") => 32,
        None => 0,
    }
}

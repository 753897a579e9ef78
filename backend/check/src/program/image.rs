//! Where a module's variables and functions are, and what the variables hold at first.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dagdbg_ir::{
    Body, Callee, Constant, ConstantExpr, ConstantKind, FunctionId, GlobalId, GlobalKind,
    InstructionKind, Linkage,
};
use dagdbg_trace::Name;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::{CHUNK, Stop, Types};
use crate::narrow::mask;

/// Nothing lies below this, so that an access through a null pointer is caught.
const LOWEST_ADDRESS: u64 = 0x200;
/// Between two objects, so that a pointer to the end of one is not in the next.
const GAP: u64 = 2;
const MAX_STACK: u64 = 8 << 20;
const MAX_ARENA: u64 = 256 << 20;
const MAX_TABLES: u64 = 16 << 20;
/// How many pointers of an input get memory of their own, if each can have the least size.
const SLOTS: u64 = 256;
const MIN_SLOT: u64 = 512;
const MAX_SLOT: u64 = 1 << 20;
/// What is assumed of a variable that is declared without a size.
const UNKNOWN_SIZE: u64 = 256;

/// Where a linker has put a program.
#[derive(Clone, Debug, Default)]
pub struct Addresses {
    /// Its variables and functions. One that is absent gets no input and is not compared, and an
    /// input on which it is written is dropped.
    pub globals: FxHashMap<GlobalId, u64>,
    /// Spare memory, into which the inputs that are pointers point.
    pub arena: Range<u64>,
}

/// One of the ways to lay out what no linker has placed. Whatever differs between two of them
/// depends on an address, and is not held against the compiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Placement(pub(crate) u64);

pub(crate) struct Image {
    pub(crate) types: Types,
    /// Whether it is the image of a program that a real linker made.
    pub(crate) is_linked: bool,
    pub(crate) placement: Placement,
    pub(crate) arena: Range<u64>,
    pub(crate) stack: Range<u64>,
    /// For the simulator's jump tables, constants and return addresses.
    pub(crate) tables: Range<u64>,
    /// Each function's, once it is asked for.
    bodies: Arc<[OnceLock<Option<Read>>]>,
    /// What stays where it is in every placement.
    fixed: Option<Addresses>,
    addresses: Vec<Option<u64>>,
    /// By rising address.
    variables: Vec<Variable>,
    printed_names: OnceLock<FxHashMap<String, GlobalId>>,
    code: FxHashMap<u64, Code>,
    labels: FxHashMap<(GlobalId, dagdbg_ir::Name), u64>,
}

struct Read {
    body: Body,
    has_inline_assembly: bool,
}

pub(crate) struct Variable {
    pub(crate) id: GlobalId,
    pub(crate) range: Range<u64>,
    pub(crate) is_constant: bool,
    /// Whether it has the same address and bytes where the code runs.
    pub(crate) is_shared: bool,
    contents: OnceLock<Option<Vec<u8>>>,
}

/// What a jump or a call can go to.
#[derive(Clone, Debug)]
pub(crate) enum Code {
    Function(FunctionId),
    Label(dagdbg_ir::Name),
}

/// Hands out addresses from the start of a range.
struct Space {
    free: Range<u64>,
    random: Option<Rng>,
}

impl Space {
    fn take(&mut self, size: u64, align: u64) -> Option<Range<u64>> {
        let gap = GAP + self.random.as_mut().map_or(0, |it| it.u64(..4) * align);
        let start = (self.free.start.checked_add(gap)?).checked_next_multiple_of(align)?;
        self.free.start = start.checked_add(size).filter(|it| *it <= self.free.end)?;
        Some(start..self.free.start)
    }

    /// One part in so many of what is left, but no more than `limit`.
    fn take_share(&mut self, parts: u64, limit: u64) -> Option<Range<u64>> {
        let size = limit.min((self.free.end - self.free.start) / parts);
        let align = (size / 16).next_power_of_two().max(256);
        self.take(size - size % 256, align)
    }
}

impl Image {
    /// `None` if the variables do not fit the address space.
    pub(crate) fn new(
        types: Types,
        linked: Option<&Addresses>,
        placement: Placement,
    ) -> Option<Self> {
        let mut space = free_space(&types, linked, placement);
        let module = types.module.clone();
        let mut image = Self {
            types,
            is_linked: linked.is_some(),
            placement,
            bodies: module.functions().map(|_| OnceLock::new()).collect(),
            fixed: linked.cloned(),
            arena: 0..0,
            stack: 0..0,
            tables: 0..0,
            addresses: vec![None; module.global_count()],
            variables: Vec::new(),
            printed_names: OnceLock::new(),
            code: FxHashMap::default(),
            labels: FxHashMap::default(),
        };
        let mut globals = Vec::from_iter(module.globals().map(|(id, _)| id));
        if let Some(random) = &mut space.random {
            random.shuffle(&mut globals);
        }
        for id in globals {
            image.place(id, linked, &mut space)?;
        }
        image.variables.sort_by_key(|it| it.range.start);
        image.tables = space.take_share(8, MAX_TABLES)?;
        image.arena = match linked {
            Some(linked) => linked.arena.clone(),
            None => {
                // On a 64-bit machine, a pointer that loses its upper half must stop working.
                let high = (1 << 32..space.free.end).next();
                space.free.start = space.free.start.max(high.unwrap_or(0));
                space.take_share(2, MAX_ARENA)?
            }
        };
        let end = space.free.end & !0xff;
        image.stack = space.free.start.max(end.saturating_sub(MAX_STACK))..end;
        Some(image)
    }

    /// The same program in another placement. The simulator shares all but the stack.
    pub(crate) fn moved(&self, placement: Placement) -> Option<Self> {
        let mut image = Self::new(
            self.types.clone(),
            self.fixed.as_ref(),
            match self.is_linked {
                true => placement,
                false => self.placement,
            },
        )?;
        let room = (image.stack.end - image.stack.start) / 4;
        image.stack.end -= Rng::with_seed(placement.0).u64(..=room) & !0xf;
        (image.placement, image.bodies) = (placement, self.bodies.clone());
        Some(image)
    }

    fn read(&self, function: FunctionId) -> Result<&Read, Stop> {
        let read = self.bodies[function.index()].get_or_init(|| {
            let body = self.types.module.body(function).ok()?;
            Some(Read {
                has_inline_assembly: has_inline_assembly(&body),
                body,
            })
        });
        read.as_ref()
            .ok_or_else(|| Stop::unknown("a callee whose IR cannot be read"))
    }

    pub(crate) fn any_body(&self, function: FunctionId) -> Result<&Body, Stop> {
        Ok(&self.read(function)?.body)
    }

    /// Fails if some path through it must not be run, since wrong code might take that path.
    pub(crate) fn body(&self, function: FunctionId) -> Result<&Body, Stop> {
        let read = self.read(function)?;
        match read.has_inline_assembly {
            true => Err(Stop::unknown("inline assembly")),
            false => Ok(&read.body),
        }
    }

    fn slot_size(&self) -> u64 {
        let share = (self.arena.end - self.arena.start) / SLOTS;
        share.clamp(MIN_SLOT, MAX_SLOT) / MIN_SLOT * MIN_SLOT
    }

    /// The part of the arena that an address is in. Each is one object.
    pub(crate) fn slot(&self, address: u64) -> Option<Range<u64>> {
        self.arena.contains(&address).then_some(())?;
        let start = address - (address - self.arena.start) % self.slot_size();
        Some(start..(start + self.slot_size()).min(self.arena.end))
    }

    /// An aligned address in each slot, with room before it for a negative index.
    pub(crate) fn slot_pointers(&self) -> impl Iterator<Item = u64> {
        let (size, arena) = (self.slot_size(), &self.arena);
        let starts = (0..(arena.end - arena.start) / size).map(move |it| arena.start + it * size);
        starts.map(move |start| (start + size / 4).next_multiple_of(CHUNK))
    }

    fn place(&mut self, id: GlobalId, linked: Option<&Addresses>, space: &mut Space) -> Option<()> {
        let module = self.types.module.clone();
        let global = module.global(id);
        // Nothing else is linked with a module that is simulated.
        if global.linkage == Linkage::ExternWeak && linked.is_none() {
            self.addresses[id.index()] = Some(0);
            return Some(());
        }
        let (size, align) = extent(&self.types, id);
        let given = linked.and_then(|it| it.globals.get(&id).copied());
        let start = given.or_else(|| Some(space.take(size, align)?.start))?;
        match &global.kind {
            GlobalKind::Variable(variable) => {
                let is_placed = |id| linked.is_none_or(|it| it.globals.contains_key(&id));
                let initializer = variable.initializer.as_ref().filter(|_| linked.is_some());
                self.variables.push(Variable {
                    id,
                    range: start..start.saturating_add(size),
                    is_constant: variable.constant,
                    is_shared: is_placed(id)
                        && initializer.is_none_or(|it| names_only(it, &is_placed)),
                    contents: OnceLock::new(),
                });
            }
            GlobalKind::Function(function) => {
                self.code.insert(start, Code::Function(*function));
                for label in module.function(*function).taken_label_names() {
                    let address = space.take(GAP, GAP)?.start;
                    self.code.insert(address, Code::Label(label.clone()));
                    self.labels.insert((id, label.clone()), address);
                }
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => return Some(()),
        }
        self.addresses[id.index()] = Some(start);
        Some(())
    }

    pub(crate) fn address(&self, id: GlobalId) -> Result<u64, Stop> {
        match (
            self.addresses[id.index()],
            &self.types.module.global(id).kind,
        ) {
            (Some(address), _) => Ok(address),
            // The reader refuses aliases that go round in a circle.
            (_, GlobalKind::Alias(target)) => Ok(self.constant(target)?[0].low_u64()),
            _ => Err(Stop::unknown("an ifunc")),
        }
    }

    pub(crate) fn label_address(&self, function: GlobalId, label: &dagdbg_ir::Name) -> u64 {
        let address = self.labels.get(&(function, label.clone()));
        address.copied().unwrap_or_default()
    }

    /// The global that a dump of machine code calls so.
    pub(crate) fn global_named(&self, name: &str) -> Option<GlobalId> {
        let globals = self.types.module.globals();
        let all = || globals.map(|(id, it)| (it.name.to_string(), id)).collect();
        self.printed_names.get_or_init(all).get(name).copied()
    }

    /// The address of a block that is named as in a dump of machine code.
    pub(crate) fn label_named(&self, name: &str) -> Option<u64> {
        let mut labels = self.labels.iter();
        let is_it = |function, label| format!("{}, %ir-block.{label}", self.name(function)) == name;
        labels
            .find(|((function, label), _)| is_it(*function, label))
            .map(|(_, address)| *address)
    }

    pub(crate) fn code_at(&self, address: u64) -> Option<&Code> {
        self.code.get(&address)
    }

    /// The variable that an address is in, or is the end of.
    pub(crate) fn variable_at(&self, address: u64) -> Option<&Variable> {
        let after = (self.variables).partition_point(|it| it.range.start <= address);
        let variable = &self.variables[after.checked_sub(1)?];
        (address <= variable.range.end).then_some(variable)
    }

    /// The variables that have a byte in a range.
    pub(crate) fn variables_in(&self, range: Range<u64>) -> impl Iterator<Item = &Variable> {
        let first = (self.variables).partition_point(|it| it.range.end <= range.start);
        let later = self.variables[first..].iter();
        later.take_while(move |it| it.range.start < range.end)
    }

    pub(crate) fn name(&self, id: GlobalId) -> Name {
        format_smolstr!("@{}", self.types.module.global(id).name)
    }

    /// A variable's first bytes, after which come zeros. `None` if they are not known.
    pub(super) fn contents<'v>(&self, variable: &'v Variable) -> Option<&'v [u8]> {
        let read = || {
            let mut bytes = Vec::new();
            let GlobalKind::Variable(declared) = &self.types.module.global(variable.id).kind else {
                return None;
            };
            match &declared.initializer {
                Some(initializer) => self.initialize(initializer, 0, &mut bytes).ok()?,
                None if declared.constant && self.is_linked => return None,
                None => {}
            }
            Some(bytes)
        };
        variable.contents.get_or_init(read).as_deref()
    }
}

fn has_inline_assembly(body: &Body) -> bool {
    let mut instructions = body.blocks().flat_map(|(_, block)| &block.instructions);
    instructions.any(|instruction| match &instruction.kind {
        InstructionKind::Call(call)
        | InstructionKind::Invoke { call, .. }
        | InstructionKind::CallBr { call, .. } => matches!(call.callee, Callee::InlineAsm(_)),
        _ => false,
    })
}

fn extent(types: &Types, id: GlobalId) -> (u64, u64) {
    let global = types.module.global(id);
    let GlobalKind::Variable(variable) = &global.kind else {
        return (GAP, global.align.unwrap_or(GAP).max(GAP));
    };
    let ty = &global.value_type;
    let preferred = || types.layout.preferred_align(&types.module, ty);
    let size = match types.size(ty) {
        0 if variable.initializer.is_none() => UNKNOWN_SIZE,
        size => size,
    };
    (size, global.align.unwrap_or_else(preferred))
}

/// The largest range that nothing is linked into. Each placement uses another part of it.
fn free_space(types: &Types, linked: Option<&Addresses>, placement: Placement) -> Space {
    let width = types.pointer_width().min(64);
    let (lowest, highest) = match width {
        ..32 => (LOWEST_ADDRESS, mask(width)),
        _ => (0x1_0000 - GAP, mask(width.min(48) - 1)),
    };
    let mut taken = vec![0..lowest, highest..u64::MAX];
    if let Some(Addresses { globals, arena }) = linked {
        let range = |(id, start): (&GlobalId, &u64)| *start..start + extent(types, *id).0;
        taken.extend(globals.iter().map(range).chain([arena.clone()]));
    }
    taken.sort_by_key(|range| range.start);
    let gaps = taken.windows(2).map(|it| it[0].end..it[1].start);
    let largest = gaps.max_by_key(|gap| gap.end.saturating_sub(gap.start));
    let mut free = largest.unwrap_or_default();
    let mut random = (placement.0 > 0).then(|| Rng::with_seed(placement.0));
    if let Some(random) = &mut random {
        let slack = (free.end - free.start) / 4;
        free = free.start + random.u64(..=slack)..free.end - random.u64(..=slack);
    }
    Space { free, random }
}

/// Whether every address in a constant is that of a global for which `is_wanted` holds.
fn names_only(constant: &Constant, is_wanted: &dyn Fn(GlobalId) -> bool) -> bool {
    let holds = |inner| names_only(inner, is_wanted);
    match &constant.kind {
        ConstantKind::Global(id) => is_wanted(*id),
        ConstantKind::BlockAddress { .. } | ConstantKind::Opaque(_) => false,
        ConstantKind::Aggregate(members) => members.iter().all(holds),
        ConstantKind::Splat(element) => holds(element),
        ConstantKind::Expr(expression) => match &**expression {
            ConstantExpr::GetElementPtr { base: only, .. }
            | ConstantExpr::Cast { value: only, .. } => holds(only),
            ConstantExpr::Binary { left, right, .. } => holds(left) && holds(right),
            _ => false,
        },
        _ => true,
    }
}

//! Finds what each instruction reads and writes.

use std::sync::{Arc, OnceLock};

use dagdbg_trace::{
    Address, BlockNumber, Instruction, MachineBlock, MachineFunction, MachineOperand,
    MemoryOperand, Name, Register, RegisterFile, RegisterOperand, Snapshot, StageName, TargetInfo,
    Timeline,
};
use rustc_hash::FxHashMap;

use super::registers::{Pieces, kept_lanes, register_file};
use super::{Access, Block, Flow, Holder, Kind, Place, PlaceId, TICKS, Tick, Time};

const ALL: u64 = RegisterFile::ALL_LANES;

struct Gatherer<'a> {
    flow: Flow,
    code: &'a MachineFunction,
    target: &'a TargetInfo,
    registers: &'a RegisterFile,
    pieces: Pieces<'a>,
    /// The code before the frame was laid out, whose operands still name its objects.
    unframed: Option<&'a Snapshot>,
    slot_sizes: FxHashMap<i32, u64>,
    block_positions: FxHashMap<BlockNumber, usize>,
    place_ids: FxHashMap<Holder, PlaceId>,
    footprints: FxHashMap<&'a str, Vec<(PlaceId, u64)>>,
    banks_of_classes: FxHashMap<&'a str, Name>,
    /// The text of each call's mask.
    masks: Vec<&'a str>,
}

impl Flow {
    /// For code that a stage of `timeline` has, at its end or on the way.
    pub(crate) fn new(timeline: &Timeline, stage: usize, code: &MachineFunction) -> Self {
        let trace = timeline.trace();
        let framing = trace.stages[..=stage]
            .iter()
            .position(|it| it.name == StageName::PROLOG_EPILOG);

        let numbers = code.blocks.iter().map(|it| it.header.number);
        let mut gatherer = Gatherer {
            flow: Self::laid_out(code),
            code,
            target: &trace.target,
            registers: register_file(&trace.target),
            pieces: Pieces::of(code, register_file(&trace.target)),
            unframed: framing.and_then(|it| Some(timeline.snapshot(it.checked_sub(1)?))),
            slot_sizes: code.stack_objects().map(|it| (it.index, it.size)).collect(),
            block_positions: numbers.zip(0..).collect(),
            place_ids: FxHashMap::default(),
            footprints: FxHashMap::default(),
            banks_of_classes: FxHashMap::default(),
            masks: Vec::new(),
        };
        gatherer.connect_blocks();
        code.blocks.iter().for_each(|it| gatherer.add_block(it));
        gatherer.add_clobbers();
        gatherer.flow.indexed()
    }

    fn laid_out(code: &MachineFunction) -> Self {
        let (mut positions, mut blocks) = (Vec::new(), Vec::new());
        for block in &code.blocks {
            let start = positions.len() as Time * TICKS;
            positions.push(None);
            positions.extend(
                in_running_order(block)
                    .into_iter()
                    .map(|it| Some(it.clone())),
            );
            blocks.push(Block {
                number: block.header.number,
                times: start..positions.len() as Time * TICKS,
                predecessors: Vec::new(),
                successors: Vec::new(),
            });
        }
        let numbered = positions.iter().zip(0..);
        let mut positions_of = FxHashMap::default();
        positions_of.reserve(positions.len());
        positions_of.extend(numbered.filter_map(|(it, at)| Some((it.as_ref()?.id, at))));
        Self {
            positions_of,
            positions,
            blocks,
            places: Vec::new(),
            accesses: Vec::new(),
            calls: Vec::new(),
            ranges: OnceLock::new(),
        }
    }

    fn indexed(mut self) -> Self {
        self.accesses.sort_by_key(|it| it.position);
        for (access, index) in self.accesses.iter().zip(0..) {
            self.places[access.place.0 as usize].accesses.push(index);
        }
        for place in &mut self.places {
            place
                .accesses
                .sort_by_key(|&it| self.accesses[it as usize].time);
        }
        self
    }
}

/// What fills a delay slot runs before the branch above it takes effect. LLVM bundles the two.
fn in_running_order(block: &MachineBlock) -> Vec<&Arc<Instruction>> {
    let mut order = Vec::from_iter(&block.instructions);
    for (position, pair) in block.instructions.windows(2).enumerate() {
        let is_bundled = pair[0].opens_bundle() && pair[0].opcode != "BUNDLE";
        if is_bundled || pair[1].flags == Instruction::IN_DELAY_SLOT {
            order.swap(position, position + 1);
        }
    }
    order
}

impl<'a> Gatherer<'a> {
    fn connect_blocks(&mut self) {
        for (from, block) in self.code.blocks.iter().enumerate() {
            let successors = block.header.successors.iter();
            for &to in successors.filter_map(|it| self.block_positions.get(it)) {
                self.flow.blocks[from].successors.push(to);
                self.flow.blocks[to].predecessors.push(from);
            }
        }
    }

    fn add_block(&mut self, block: &'a MachineBlock) {
        // The instructions of a bundle all read what was there before it, unless they say otherwise.
        let mut bundle = None;
        for instruction in block.instructions.iter().filter(|it| !it.is_debug()) {
            let position = self.flow.positions_of[&instruction.id];
            if instruction.opcode == "BUNDLE" && instruction.opens_bundle() {
                bundle = Some(position);
                continue;
            }
            self.add_operands(instruction, position, bundle);
            self.add_memory(instruction, position);
            bundle.take_if(|_| instruction.closes_bundle());
        }
    }

    fn add_operands(&mut self, instruction: &'a Instruction, position: u32, bundle: Option<u32>) {
        for (operand, index) in instruction.operands.iter().zip(0..) {
            let register = match operand {
                MachineOperand::Register(register) => register,
                MachineOperand::RegisterMask(text) => {
                    self.flow.calls.push(position);
                    self.masks.push(text);
                    continue;
                }
                _ => continue,
            };
            let Some(kind) = kind_of(register) else {
                continue;
            };
            let time = match (kind, instruction.operands.get(index as usize + 1)) {
                (Kind::Read, Some(MachineOperand::Block(from)))
                    if instruction.opcode.ends_with("PHI") =>
                {
                    self.end_of(*from).unwrap_or(Tick::Read.at(position))
                }
                (Kind::Read, _) => Tick::Read.at(bundle
                    .filter(|_| !register.is("internal"))
                    .unwrap_or(position)),
                _ => Tick::Write.at(position),
            };
            let access = |(place, lanes)| Access {
                place,
                kind,
                operand: Some(index),
                lanes,
                position,
                time,
            };
            match &register.register {
                Register::Virtual(number) => {
                    let place = self.virtual_place(*number, register);
                    let whole = access((place, ALL));
                    let lanes = self.pieces.lanes(*number, register);
                    self.flow
                        .accesses
                        .push(lanes.map_or(whole, |it| narrowed(whole, it)));
                }
                Register::Physical(name) if self.is_mere_notation(name, register) => {}
                Register::Physical(name) => {
                    self.learn_footprint(name);
                    let footprint = self.footprints[name.as_str()].iter().copied();
                    self.flow.accesses.extend(footprint.map(access));
                }
            }
        }
    }

    fn end_of(&self, block: BlockNumber) -> Option<Time> {
        Some(
            self.flow.blocks[*self.block_positions.get(&block)?]
                .times
                .end
                - 1,
        )
    }

    /// Whether it stands for no register, for a constant or for a way of addressing.
    fn is_mere_notation(&self, name: &Name, operand: &RegisterOperand) -> bool {
        let base = self
            .target
            .architecture
            .as_ref()
            .and_then(|it| it.absolute_base.as_ref());
        name == "noreg"
            || self.registers.constants.contains(name)
            || base == Some(name) && !operand.is_implicit() && !operand.is_definition
    }

    fn place(&mut self, holder: Holder, name: impl FnOnce() -> Name) -> PlaceId {
        let places = &mut self.flow.places;
        *self.place_ids.entry(holder).or_insert_with_key(|holder| {
            places.push(Place {
                holder: holder.clone(),
                name: name(),
                bank: None,
                is_stack_pointer: false,
                object: None,
                accesses: Vec::new(),
            });
            PlaceId(places.len() as u32 - 1)
        })
    }

    fn virtual_place(&mut self, number: u32, operand: &'a RegisterOperand) -> PlaceId {
        let id = self.place(Holder::Virtual(number), || {
            operand.register.to_string().into()
        });
        let bank = &mut self.flow.places[id.0 as usize].bank;
        if bank.is_none() {
            let class = operand.class().unwrap_or("virtual");
            let known = self.banks_of_classes.entry(class).or_insert_with(|| {
                let bank = self.registers.bank_of_class(class);
                bank.map_or(class.into(), |it| it.name.clone())
            });
            *bank = Some(known.clone());
        }
        id
    }

    fn learn_footprint(&mut self, name: &'a str) {
        if self.footprints.contains_key(name) {
            return;
        }
        let footprint = self.registers.footprint(name);
        let is_alone = footprint.len() == 1;
        let places = footprint.into_iter().map(|(whole, lanes)| {
            let own = if is_alone { name } else { &whole };
            let id = self.place(Holder::Physical(whole.clone()), || format!("${own}").into());
            let (bank, is_stack_pointer) = (self.bank_of(&whole), self.is_stack_pointer(&whole));
            let place = &mut self.flow.places[id.0 as usize];
            place.bank = bank.filter(|_| !is_stack_pointer);
            place.is_stack_pointer = is_stack_pointer;
            if whole == name {
                place.name = format!("${name}").into();
            }
            (id, lanes)
        });
        let places = places.collect();
        self.footprints.insert(name, places);
    }

    fn bank_of(&self, whole: &Name) -> Option<Name> {
        match self.registers.bank_of(whole) {
            None if self.registers.banks.is_empty() => Some(Name::new_static("physical")),
            bank => bank.map(|it| it.name.clone()),
        }
    }

    fn is_stack_pointer(&self, whole: &Name) -> bool {
        let pointer = self
            .target
            .architecture
            .as_ref()
            .and_then(|it| it.stack_pointer.as_ref());
        pointer.is_some_and(|it| {
            self.registers
                .footprint(it)
                .iter()
                .any(|(other, _)| other == whole)
        })
    }

    /// A memory operand may name the object itself. Otherwise an operand has to, and then it is not
    /// known which of its bytes are meant.
    fn add_memory(&mut self, instruction: &Instruction, position: u32) {
        if self.slot_sizes.is_empty() {
            return;
        }
        let earlier = || {
            let unframed = self.unframed?;
            slot_operand(unframed.code()?, unframed.instruction(instruction.id)?)
        };
        let own = slot_operand(self.code, instruction);
        let named = own.or_else(|| earlier().map(|(index, address, _)| (index, address, None)));
        let access = |place, operand, lanes, kind, tick: Tick| Access {
            place,
            kind,
            operand,
            lanes,
            position,
            time: tick.at(position),
        };
        let mut is_accessed = false;
        for memory in instruction.memory_operands() {
            let exact = memory
                .address
                .as_ref()
                .and_then(|it| Some((self.code.frame_index(&it.object)?, it)));
            let Some((index, address)) =
                exact.or(named.map(|(index, address, _)| (index, address)))
            else {
                continue;
            };
            let operand = named.filter(|it| it.0 == index).and_then(|it| it.2);
            let offset = exact.and_then(|(_, it)| u64::try_from(it.offset).ok());
            let (lanes, write) = self.bytes_of(index, offset, &memory);
            let place = self.slot_place(index, address);
            let kinds = [
                (memory.loads, Kind::Read, Tick::Read),
                (memory.stores, write, Tick::Write),
            ];
            for (_, kind, tick) in kinds.into_iter().filter(|(happens, ..)| *happens) {
                self.flow
                    .accesses
                    .push(access(place, operand, lanes, kind, tick));
            }
            is_accessed = true;
        }
        // Whatever takes an object's address may read it and write it from then on.
        if let Some((index, address, operand)) = named.filter(|_| !is_accessed) {
            let place = self.slot_place(index, address);
            for (kind, tick) in [(Kind::Read, Tick::Read), (Kind::Update, Tick::Write)] {
                self.flow
                    .accesses
                    .push(access(place, operand, ALL, kind, tick));
            }
        }
    }

    fn slot_place(&mut self, index: i32, address: &Address) -> PlaceId {
        let name = self.code.object_at(index);
        let id = self.place(Holder::Slot(index), || name.to_string().into());
        self.flow.places[id.0 as usize]
            .object
            .get_or_insert_with(|| address.object.clone());
        id
    }

    /// The lanes of an access to a slot, and what a store to them is.
    fn bytes_of(&self, index: i32, offset: Option<u64>, memory: &MemoryOperand) -> (u64, Kind) {
        let size = self.slot_sizes.get(&index).copied().unwrap_or(u64::MAX);
        match (offset, memory.bytes) {
            (Some(offset), Some(bytes @ 1..))
                if size <= 64 && offset.saturating_add(bytes) <= size =>
            {
                (ALL >> (64 - bytes) << offset, Kind::Write)
            }
            (_, Some(bytes)) if bytes == size => (ALL, Kind::Write),
            (Some(0), None) => (ALL, Kind::Write),
            _ => (ALL, Kind::Update),
        }
    }

    /// A mask also leaves out the registers that are no allocator's to give, so only those of a bank
    /// and those that the function writes count.
    fn add_clobbers(&mut self) {
        let mut is_written = vec![false; self.flow.places.len()];
        for access in self.flow.accesses.iter().filter(|it| it.kind != Kind::Read) {
            is_written[access.place.0 as usize] = true;
        }
        let is_known = !self.registers.banks.is_empty();
        let candidates = Vec::from_iter(self.flow.places().filter_map(|(id, place)| {
            let Holder::Physical(whole) = &place.holder else {
                return None;
            };
            let counts = is_written[id.0 as usize] && !place.is_stack_pointer;
            (counts || is_known && place.bank.is_some() && self.is_argument(id))
                .then(|| (id, whole.clone()))
        }));
        let mut lost_by_mask = FxHashMap::default();
        for (&position, &mask) in self.flow.calls.iter().zip(&self.masks) {
            let lost = lost_by_mask
                .entry(mask)
                .or_insert_with(|| lost_lanes(mask, self.target, &candidates));
            self.flow
                .accesses
                .extend(lost.iter().map(|&(place, lanes)| Access {
                    place,
                    kind: Kind::Clobber,
                    operand: None,
                    lanes,
                    position,
                    time: Tick::Clobber.at(position),
                }));
        }
    }

    fn is_argument(&self, place: PlaceId) -> bool {
        let live_ins = self
            .code
            .blocks
            .iter()
            .take(1)
            .flat_map(|it| &it.header.live_ins);
        let mut footprints = live_ins.filter_map(|it| match it {
            Register::Physical(name) => self.footprints.get(name.as_str()),
            Register::Virtual(_) => None,
        });
        footprints.any(|it| it.iter().any(|(other, _)| *other == place))
    }
}

/// An `undef` input is not read. A part of a virtual register is written without the rest being
/// lost, unless that is said to be undefined.
fn kind_of(operand: &RegisterOperand) -> Option<Kind> {
    match (operand.is_definition, operand.is("undef")) {
        (false, true) => None,
        (false, false) => Some(Kind::Read),
        (true, false) if !operand.sub_register().is_empty() => Some(Kind::Update),
        (true, _) => Some(Kind::Write),
    }
}

/// An access to a part of a virtual register, given which lanes those are.
fn narrowed(access: Access, lanes: u64) -> Access {
    let kind = match access.kind {
        // It leaves the other lanes undefined, so nothing earlier reaches them either.
        Kind::Write => return access,
        Kind::Update => Kind::Write,
        other => other,
    };
    Access {
        kind,
        lanes,
        ..access
    }
}

/// The frame index and the address in an operand, with the operand's position.
fn slot_operand<'i>(
    code: &MachineFunction,
    instruction: &'i Instruction,
) -> Option<(i32, &'i Address, Option<u32>)> {
    let mut operands = instruction.operands.iter().zip(0..);
    operands.find_map(|(operand, position)| match operand {
        MachineOperand::Address(it) => Some((code.frame_index(&it.object)?, it, Some(position))),
        _ => None,
    })
}

/// What a call with this mask overwrites of each candidate. If that is not known, it is nothing.
fn lost_lanes(
    mask: &str,
    target: &TargetInfo,
    candidates: &[(PlaceId, Name)],
) -> Vec<(PlaceId, u64)> {
    let Some(kept) = kept_lanes(mask, target) else {
        return Vec::new();
    };
    let lost = candidates
        .iter()
        .map(|(place, whole)| (*place, !kept.get(whole).unwrap_or(&0)));
    lost.filter(|(_, lanes)| *lanes != 0).collect()
}

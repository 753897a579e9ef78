//! Loads and stores.

use dagdbg_trace::{Conversion, Detail, Name, Node};
use rustc_hash::FxHashMap;

use super::{Application, Evaluator, Flow};
use crate::chain::{Chain, Effect, Epoch, Store};
use crate::column::Column;
use crate::dialect::width_of;
use crate::memory::{Access, Direction, Written, word_of};
use crate::operation::Operation;
use crate::survey::Shape;
use crate::word::Sign::{Signed, Unsigned};
use crate::word::Word;
use crate::world::{Source, room_for_object};

/// All that the value of a load depends on.
#[derive(PartialEq, Eq, Hash)]
struct Load {
    access: Access,
    epoch: Epoch,
    /// Those that meet it in some trial, in order.
    stores: Vec<Store>,
}

/// What has been worked out about loads.
#[derive(Default)]
pub(super) struct Loads {
    values: FxHashMap<Load, Column>,
    may_meet: FxHashMap<(Access, Access), bool>,
}

impl Evaluator<'_> {
    pub(super) fn load(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<Column> {
        let width = node.width()?;
        let (access, loaded) = self.access(node, flow, 0, width)?;
        // A volatile load can be seen from outside, so it needs a good address as a store does.
        flow.accesses.push(match is_volatile(flow.node) {
            true => (access, Direction::Store),
            false => (access, Direction::Load),
        });
        let shape = match loaded % 8 {
            0 => self.world.survey.shape(flow.node.id),
            _ => Shape::Fits(Unsigned, loaded),
        };
        let input = (!self.is_settled).then(|| (input_name(flow.node), shape));
        let mut value = self.read(flow.chain, access, input);
        if is_volatile(flow.node) {
            flow.chain = self.chains.then(flow.chain, Effect::VolatileLoad(access));
        }
        if loaded % 8 != 0 {
            // A store leaves the rest of the last byte zero, and a load counts on that.
            let padding = Operation::Assert(Unsigned, loaded);
            value = self.columns.apply(padding, loaded, &[value]);
        }
        Some(match node.conversion {
            Some((Conversion::SignExtend, _)) => self.columns.resize(Signed, value, width),
            Some((Conversion::AnyExtend, _)) => {
                self.columns.apply(Operation::AnyExtend, width, &[value])
            }
            _ => self.columns.resize(Unsigned, value, width),
        })
    }

    pub(super) fn store(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<()> {
        let value = node.number(0)?;
        let (access, stored) = self.access(node, flow, 1, self.columns.width(value))?;
        flow.accesses.push((access, Direction::Store));
        let mut value = self.columns.resize(Unsigned, value, stored);
        if stored % 8 != 0 {
            value = self
                .columns
                .apply(Operation::Pad, 8 * access.bytes, &[value]);
        }
        let effect = Effect::Store(Store {
            access,
            value,
            is_volatile: is_volatile(flow.node),
        });
        flow.chain = self.chains.then(flow.chain, effect);
        Some(())
    }

    /// The access of a plain load or store, and the width of the value in memory.
    fn access(
        &self,
        node: &Application<'_>,
        flow: &Flow<'_>,
        address: usize,
        register_width: u32,
    ) -> Option<(Access, u32)> {
        let is_plain = match &flow.node.detail {
            // What a range promises is not in the dump.
            Detail::Memory { access, .. } => !access.has_range,
            Detail::None => true,
            _ => false,
        };
        let width = match node.conversion {
            Some((_, ty)) if ty.is_float() => return None,
            Some((_, ty)) => width_of(ty)?,
            None => register_width,
        };
        let access = Access {
            address: node.number(address)?,
            bytes: width.div_ceil(8),
        };
        (is_plain && self.dialect.architecture.byte_order.is_some()).then_some((access, width))
    }

    pub(super) fn end_lifetime(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<()> {
        let address = node.number(0)?;
        let size = match flow.node.detail {
            Detail::Lifetime(bytes) => u32::try_from(bytes).ok(),
            _ => None,
        };
        let bytes = size.unwrap_or(room_for_object(self.columns.width(address)));
        let effect = Effect::Forget(Access { address, bytes });
        flow.chain = self.chains.then(flow.chain, effect);
        Some(())
    }

    /// What memory holds after `chain`. Bytes that are read for the first time are `input`.
    pub(super) fn read(
        &mut self,
        chain: Chain,
        access: Access,
        input: Option<(Name, Shape)>,
    ) -> Column {
        let load = self.load_after(chain, access);
        if let Some(&known) = self.loads.values.get(&load) {
            return known;
        }
        let source = input.map(|(name, shape)| self.world.source(name, shape));
        let trials = self.columns.trials();
        let words = trials.map(|trial| self.read_in_trial(&load, source.as_ref(), trial));
        let words = words.collect();
        let value = self.columns.insert(words);
        self.loads.values.insert(load, value);
        value
    }

    fn load_after(&mut self, chain: Chain, access: Access) -> Load {
        let (epoch, columns) = (self.chains.epoch(chain), &self.columns);
        let mut stores = Vec::new();
        for (_, effect) in self.chains.effects(chain, epoch) {
            if let Effect::Store(store) = effect {
                let may_meet = || {
                    columns
                        .trials()
                        .any(|it| access.meets(store.access, columns, it))
                };
                let known = self.loads.may_meet.entry((access, store.access));
                stores.extend(known.or_insert_with(may_meet).then_some(*store));
            }
        }
        Load {
            access,
            epoch,
            stores,
        }
    }

    fn read_in_trial(&mut self, load: &Load, source: Option<&Source>, trial: usize) -> Word {
        let (access, columns, order) = (load.access, &self.columns, self.world.order);
        let range = access.range(columns, trial);
        if range.end == u64::MAX {
            return Word::poison(8 * access.bytes, trial as u64);
        }
        let stores = load.stores.iter().rev();
        let stores = stores.filter(|store| access.meets(store.access, columns, trial));
        let stores = stores.map(|store| Written {
            range: store.access.range(columns, trial),
            value: columns.word(store.value, trial),
            order,
        });
        let stores: Vec<_> = stores.collect();
        let stored = |address| stores.iter().find_map(|store| store.byte(address));
        let source = source.filter(|_| range.clone().any(|address| stored(address).is_none()));
        let initial = Written {
            value: &self.world.read((load.epoch, range.clone()), source, trial),
            range: range.clone(),
            order,
        };
        let word = match stores.is_empty() {
            true => initial.value.clone(),
            false => word_of(
                range.filter_map(|at| stored(at).or_else(|| initial.byte(at))),
                order,
            ),
        };
        word.poisoned_if(!access.is_valid(columns, trial))
    }
}

fn is_volatile(node: &Node) -> bool {
    matches!(&node.detail, Detail::Memory { access, .. } if access.is_volatile)
}

/// `[%p+4]`, after what the IR calls the address, or else `[t7]`, after the load.
fn input_name(load: &Node) -> Name {
    let place = || {
        let Detail::Memory { access, .. } = &load.detail else {
            return None;
        };
        let place = match access.place.as_ref()? {
            (base, 0) => base.replace("%ir.", "%"),
            (base, offset) => format!("{}+{offset}", base.replace("%ir.", "%")),
        };
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "%@._+-".contains(it);
        (place.starts_with(['%', '@']) && place.chars().all(is_plain)).then_some(place)
    };
    format!("[{}]", place().unwrap_or_else(|| load.id.to_string())).into()
}

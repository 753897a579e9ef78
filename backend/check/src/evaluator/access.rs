//! Loads and stores.

use dagdbg_trace::{Conversion, Detail, Name, Node};

use super::{Application, Evaluator, Flow};
use crate::chain::{Chain, Effect, Epoch, Store};
use crate::column::Column;
use crate::dialect::width_of;
use crate::memory::{Access, Direction, Written, word_of};
use crate::operation::Operation;
use crate::survey::{Role, Shape};
use crate::word::Sign::{Signed, Unsigned};
use crate::word::Word;
use crate::world::{SourceId, room_for_object};

/// All that the value of a load depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Load {
    access: Access,
    epoch: Epoch,
    /// Those that meet it in some trial, the latest first.
    stores: Vec<Store>,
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
            0 => self.world.survey.shape(flow.node),
            _ => Role::Fits(Unsigned, loaded).into(),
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
        self.stores.note(access, self.chains.depth(flow.chain));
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
        if let Some(latest) = load.stores.first().filter(|store| store.access == access) {
            return latest.value;
        }
        if let Some(&known) = self.loads.get(&load) {
            return known;
        }
        let input = input.filter(|_| {
            self.columns
                .trials()
                .any(|it| self.finds_new_bytes(&load, it))
        });
        let source = input.map(|(name, shape)| self.world.source(name, shape, 8 * access.bytes));
        let trials = self.columns.trials();
        let words = Vec::from_iter(trials.map(|trial| self.read_in_trial(&load, source, trial)));
        let value = self.columns.insert(words);
        self.sources.extend(source.map(|source| (value, source)));
        self.loads.insert(load, value);
        value
    }

    fn load_after(&mut self, chain: Chain, access: Access) -> Load {
        let (columns, void) = (&self.columns, &mut self.void_trials);
        if !self.is_settled {
            self.stores.void_chances(access, columns, void);
        }
        Load {
            access,
            epoch: self.chains.epoch(chain),
            stores: self
                .stores
                .visible((access, chain), (&self.chains, columns), void),
        }
    }

    /// Whether a load reads a byte that nothing has stored or read before.
    fn finds_new_bytes(&self, load: &Load, trial: usize) -> bool {
        let range = |access: Access| access.range(&self.columns, trial);
        let is_stored = |address| {
            load.stores
                .iter()
                .any(|it| range(it.access).contains(&address))
        };
        let is_new = |address| self.world.memory(trial).is_new(load.epoch, address);
        range(load.access).any(|address| !is_stored(address) && is_new(address))
    }

    fn read_in_trial(&mut self, load: &Load, source: Option<SourceId>, trial: usize) -> Word {
        let (access, columns, order) = (load.access, &self.columns, self.world.order);
        let range = access.range(columns, trial);
        if range.end == u64::MAX {
            return Word::poison(8 * access.bytes, trial as u64);
        }
        let source = source.filter(|_| self.finds_new_bytes(load, trial));
        let value = self.world.read((load.epoch, range.clone()), source, trial);
        let stores = load.stores.iter();
        let stores = stores.filter(|store| access.meets(store.access, columns, trial));
        let mut layers = Vec::from_iter(stores.map(|store| Written {
            range: store.access.range(columns, trial),
            value: columns.word(store.value, trial),
            order,
        }));
        let word = if layers.is_empty() {
            value
        } else {
            layers.push(Written {
                range: range.clone(),
                value,
                order,
            });
            let byte = |address| layers.iter().find_map(|layer| layer.byte(address));
            word_of(range.filter_map(byte), order)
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

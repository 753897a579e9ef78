//! The value of a chain: the effects that have happened before it.
//!
//! No order is chosen for a block as a whole. A load sees the stores that its chain waits for, so
//! a step that loses such a dependence changes a value in every run.

use std::rc::Rc;

use dagdbg_trace::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::column::{Column, Columns};
use crate::memory::Access;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Chain(u32);

/// How many calls have returned. Each may have changed all of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Epoch(pub(crate) u32);

/// Registers, by their printed names, with what they hold.
pub(crate) type Registers = Vec<(Name, Column)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    SetRegister(Name, Column),
    Store(Store),
    VolatileLoad(Access),
    /// A stack object dies, so what it holds no longer matters.
    Forget(Access),
    Call(Call),
    /// It is taken if there is no flag, or if that is not zero.
    Branch {
        flag: Option<Column>,
        to: Destination,
    },
    Return(Registers),
}

/// Effects of different kinds are compared apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Memory,
    Register,
    Control,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Store {
    pub(crate) access: Access,
    pub(crate) value: Column,
    pub(crate) is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub(crate) callee: Column,
    pub(crate) arguments: Registers,
    pub(crate) is_tail: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Destination {
    Block(Name),
    Address(Column),
}

#[derive(PartialEq, Eq, Hash)]
struct Link {
    after: SmallVec<[Chain; 2]>,
    effect: Option<Effect>,
    /// The one in which its effect happens.
    epoch: Epoch,
    /// The length of the longest path to it, which is more than that of any link that it waits for.
    depth: u32,
}

pub(crate) struct Chains {
    links: Vec<Rc<Link>>,
    known: FxHashMap<Rc<Link>, Chain>,
}

impl Effect {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Store(_) | Self::VolatileLoad(_) | Self::Forget(_) => Kind::Memory,
            Self::SetRegister(..) => Kind::Register,
            Self::Call(_) | Self::Branch { .. } | Self::Return(_) => Kind::Control,
        }
    }

    /// Whether `other` is the same effect, but for bits that it defines and this one does not.
    pub(crate) fn allows(&self, other: &Self, columns: &Columns) -> bool {
        let (old, new) = (self.columns(), other.columns());
        let mut pairs = old.iter().zip(&new);
        self == other
            || (self.has_form_of(other) && pairs.all(|(old, new)| columns.allows(*old, *new)))
    }

    fn has_form_of(&self, other: &Self) -> bool {
        let names = |registers: &Registers| Vec::from_iter(registers.iter().map(|it| it.0.clone()));
        match (self, other) {
            (Self::SetRegister(own, _), Self::SetRegister(other, _)) => own == other,
            (Self::Store(own), Self::Store(other)) => own.is_volatile == other.is_volatile,
            (Self::Call(own), Self::Call(other)) => {
                own.is_tail == other.is_tail && names(&own.arguments) == names(&other.arguments)
            }
            (Self::Return(own), Self::Return(other)) => names(own) == names(other),
            _ => false,
        }
    }

    /// Those of the effects that can have the form of another.
    fn columns(&self) -> SmallVec<[Column; 4]> {
        let values = |registers: &Registers| SmallVec::from_iter(registers.iter().map(|it| it.1));
        match self {
            Self::SetRegister(_, value) => smallvec![*value],
            Self::Store(store) => smallvec![store.access.address, store.value],
            Self::Call(call) => {
                let mut columns = values(&call.arguments);
                columns.push(call.callee);
                columns
            }
            Self::Return(registers) => values(registers),
            _ => SmallVec::new(),
        }
    }
}

impl Chain {
    pub(crate) const ENTRY: Self = Self(0);
}

impl Chains {
    pub(crate) fn new() -> Self {
        let mut chains = Self {
            links: Vec::new(),
            known: FxHashMap::default(),
        };
        chains.link(SmallVec::new(), None);
        chains
    }

    pub(crate) fn then(&mut self, chain: Chain, effect: Effect) -> Chain {
        self.link(SmallVec::from_elem(chain, 1), Some(effect))
    }

    pub(crate) fn join(&mut self, chains: impl Iterator<Item = Chain>) -> Chain {
        let mut seen = FxHashSet::from_iter([Chain::ENTRY]);
        let after: SmallVec<_> = chains.filter(|chain| seen.insert(*chain)).collect();
        match after[..] {
            [only] => only,
            _ => self.link(after, None),
        }
    }

    fn link(&mut self, after: SmallVec<[Chain; 2]>, effect: Option<Effect>) -> Chain {
        let epochs = after.iter().map(|chain| self.epoch(*chain));
        let depths = after.iter().map(|chain| self.depth(*chain) + 1);
        let link = Link {
            depth: depths.max().unwrap_or(0),
            epoch: epochs.max().unwrap_or_default(),
            after,
            effect,
        };
        *self.known.entry(Rc::new(link)).or_insert_with_key(|link| {
            self.links.push(link.clone());
            Chain(self.links.len() as u32 - 1)
        })
    }

    pub(crate) fn last_effect(&self, chain: Chain) -> Option<&Effect> {
        self.links[chain.0 as usize].effect.as_ref()
    }

    pub(crate) fn depth(&self, chain: Chain) -> u32 {
        self.links[chain.0 as usize].depth
    }

    /// The chains that the last link of `chain` waits for.
    pub(crate) fn earlier(&self, chain: Chain) -> &[Chain] {
        &self.links[chain.0 as usize].after
    }

    /// The epoch of whatever waits for `chain`.
    pub(crate) fn epoch(&self, chain: Chain) -> Epoch {
        let link = &self.links[chain.0 as usize];
        Epoch(link.epoch.0 + u32::from(matches!(link.effect, Some(Effect::Call(_)))))
    }

    /// All that `chain` waits for, each effect after those that it waits for.
    pub(crate) fn effects(&self, chain: Chain) -> Vec<(Epoch, &Effect)> {
        let link = |chain: Chain| &*self.links[chain.0 as usize];
        let (mut effects, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack = vec![(link(chain), link(chain).after.iter())];
        while let Some((top, earlier)) = stack.last_mut() {
            match earlier.find(|it| seen.insert(**it)) {
                Some(&next) => stack.push((link(next), link(next).after.iter())),
                None => {
                    effects.extend(top.effect.as_ref().map(|effect| (top.epoch, effect)));
                    stack.pop();
                }
            }
        }
        effects
    }
}

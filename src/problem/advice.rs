//! What to do about a failure, as far as its trace tells.

use dagdbg_trace::{
    Conversion, DagId, Detail, EdgeKind, Failure, FailureKind, FunctionTrace, Graph, Item, Node,
    ResultType, StageName,
};

/// There is none where the failure's own report has already said what to do.
pub(super) fn advice(trace: &FunctionTrace, failure: &Failure) -> Option<String> {
    let is_built_in = !trace.target.instructions.is_empty();
    let sentence = match failure.kind {
        FailureKind::Unsupported => "the IR is valid, but this backend does not implement it",
        FailureKind::Loop => "some rewrites keep undoing each other",
        FailureKind::Timeout => "if it only needs longer, give it a --timeout",
        FailureKind::Target if is_built_in && !failure.details.is_empty() => return None,
        FailureKind::Target if is_built_in => "the fault is in the target's description",
        FailureKind::Target | FailureKind::Crash => {
            let suspicion = Suspect::of(trace, failure).and_then(|it| it.suspicion(failure));
            return suspicion.or_else(|| about_llc(failure).map(str::to_owned));
        }
        _ => "the fault is the backend's, not your input's; please report it with this file",
    };
    Some(sentence.to_owned())
}

fn about_llc(failure: &Failure) -> Option<&'static str> {
    let says = |start| failure.message.starts_with(start);
    if says("Cannot select: intrinsic") {
        Some("this intrinsic is another target's, needs a feature that is off, or is not lowered")
    } else if says("Cannot select") {
        Some("no pattern matches it: a feature may be off, or the target must select or lower it")
    } else if says("Do not know how to") {
        Some("the type legalizer has no case for this node; add one, or lower it in the target")
    } else if says("unable to legalize") {
        Some("the target's LegalizerInfo has no rule that works for this instruction and its types")
    } else {
        None
    }
}

/// The node that llc failed on.
struct Suspect<'a> {
    trace: &'a FunctionTrace,
    dag: DagId,
    graph: &'a Graph,
    node: &'a Node,
}

impl<'a> Suspect<'a> {
    fn of(trace: &'a FunctionTrace, failure: &Failure) -> Option<Self> {
        let Item::Node(dag, id) = failure.item? else {
            return None;
        };
        let graph = &*trace.stage(&failure.stage)?.dag(dag)?.graph;
        let node = graph.node(id)?;
        Some(Self {
            trace,
            dag,
            graph,
            node,
        })
    }

    /// A reason to doubt the code that made the node, and not the patterns that lack it.
    fn suspicion(&self, failure: &Failure) -> Option<String> {
        let made_in = self.first_stage_with(|node| node.id == self.node.id);
        if is_impossible_load(self.node) {
            // A later combine may have made this one of an earlier one.
            let place = self.first_stage_with(is_impossible_load);
            let place = place.map(|it| format!(" in {it}")).unwrap_or_default();
            return Some(format!(
                "a load cannot extend to a narrower type, so the code that made it{place} is at fault"
            ));
        }
        let is_too_late =
            made_in == Some(&StageName::COMBINE2) && failure.kind == FailureKind::Target;
        self.late_type().or_else(|| {
            is_too_late.then(|| {
                "combine2 made this node after legalization; unless it is legal, that combine is at \
                 fault, and otherwise a pattern is missing"
                    .to_owned()
            })
        })
    }

    /// Looks at the node and its operands for a type that no node had once types were legal.
    fn late_type(&self) -> Option<String> {
        let legal = &self
            .trace
            .stage(&StageName::LEGALIZE_TYPES)?
            .dag(self.dag)?
            .graph;
        let was_there = |ty: &ResultType| legal.nodes().iter().any(|it| it.types.contains(ty));
        let operands = self.node.operands.iter();
        let operands = operands.filter_map(|operand| Some(&**self.graph.node(operand.node)?));
        let mut nodes = [self.node].into_iter().chain(operands);
        nodes.find_map(|node| {
            let is_data = |ty: &&ResultType| ty.edge_kind() == EdgeKind::Data;
            let mut types = node.types.iter().filter(is_data);
            let ty = types.find(|ty| !node.is_leaf() && !was_there(ty))?;
            let stage = self.first_stage_with(|other| other.id == node.id)?;
            let (id, opcode) = (node.id, &node.opcode);
            Some(format!(
                "{stage} made {id} {opcode} of type {ty}, which no node had after legalize-types; \
                 unless {ty} is legal, that rewrite is at fault"
            ))
        })
    }

    /// The stage that first has such a node, if an earlier one is on record.
    fn first_stage_with(&self, test: impl Fn(&Node) -> bool) -> Option<&'a StageName> {
        let stages = self.trace.stages.iter();
        let graphs = stages.filter_map(|stage| Some((&stage.name, &stage.dag(self.dag)?.graph)));
        let has_it = |graph: &Graph| graph.nodes().iter().any(|node| test(node));
        let (position, (name, _)) = graphs.enumerate().find(|(_, (_, graph))| has_it(graph))?;
        (position > 0).then_some(name)
    }
}

fn is_impossible_load(node: &Node) -> bool {
    let Detail::Memory {
        conversion: Some((conversion, memory)),
        ..
    } = &node.detail
    else {
        return false;
    };
    let Some(ResultType::Known(result)) = node.types.first() else {
        return false;
    };
    let sizes = memory.store_size().zip(result.store_size());
    *conversion != Conversion::Truncate && sizes.is_some_and(|(from, to)| from > to)
}

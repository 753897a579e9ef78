//! Which layer each shape stands in.

use super::{Edge, Shape};

/// A shape's layer is its longest path from the root, leaving out the edges that close a cycle.
pub(super) fn assign(shapes: &[Shape], edges: &[Edge]) -> Vec<usize> {
    let mut children = vec![Vec::new(); shapes.len()];
    for edge in edges {
        children[edge.parent.shape].push(edge.child.shape);
    }
    let order = children_first(&children);
    let mut ranks = vec![0; shapes.len()];
    for (rank, &shape) in order.iter().enumerate() {
        ranks[shape] = rank;
    }
    for (shape, children) in children.iter_mut().enumerate() {
        children.retain(|&child| ranks[child] < ranks[shape]);
    }

    let mut layers = vec![0; shapes.len()];
    for &shape in order.iter().rev() {
        for &child in &children[shape] {
            layers[child] = layers[child].max(layers[shape] + 1);
        }
    }
    // What the root does not reach moves up to its children, which keeps its wires short.
    for &shape in order.iter().skip_while(|&&shape| shape != 0).skip(1) {
        if let Some(nearest) = children[shape].iter().map(|&child| layers[child]).min() {
            layers[shape] = nearest - 1;
        }
    }
    for (index, shape) in shapes.iter().enumerate() {
        if let Some(other) = shape.beside {
            layers[index] = layers[other];
        }
    }
    without_gaps(&layers)
}

/// Every shape after its children, except where that is a cycle. The root's come first.
fn children_first(children: &[Vec<usize>]) -> Vec<usize> {
    let mut is_seen = vec![false; children.len()];
    let mut order = Vec::new();
    for start in 0..children.len() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let mut stack = vec![(start, children[start].iter())];
        while let Some((shape, rest)) = stack.last_mut() {
            if let Some(&child) = rest.find(|&&child| !is_seen[child]) {
                is_seen[child] = true;
                stack.push((child, children[child].iter()));
            } else {
                order.push(*shape);
                stack.pop();
            }
        }
    }
    order
}

fn without_gaps(layers: &[usize]) -> Vec<usize> {
    let mut used = layers.to_vec();
    used.sort_unstable();
    used.dedup();
    let position = |layer| used.partition_point(|other| other < layer);
    layers.iter().map(position).collect()
}

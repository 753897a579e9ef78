//! A SelectionDAG compiler that records its work.

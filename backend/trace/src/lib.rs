//! The recorded run of a SelectionDAG backend.

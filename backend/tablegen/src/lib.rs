//! A reader for TableGen descriptions.

//! Reading platforms, and routing on them.

mod xml;

//! Every test of behaviour, in one program so that the library is linked once.

mod bag;
mod notation;
mod platform;

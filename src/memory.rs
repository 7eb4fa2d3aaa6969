//! Large allocations, whose size a file or a user chooses. Without the memory, they give a message instead of a crash.

use crate::{Error, Result};

pub fn shortage() -> Error {
    Error::invalid("needs more memory than there is")
}

/// Its memory is not touched until it is written to.
pub fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count).map_err(|()| shortage())
}

pub fn filled<T: bytemuck::Zeroable + Clone>(count: usize, value: T) -> Result<Vec<T>> {
    let mut items = zeroed(count)?;
    items.fill(value);
    Ok(items)
}

//! The unit that lengths are shown and typed in. Scenes always hold metres.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Units {
    #[default]
    Metres,
    Feet,
}

impl Units {
    pub fn metres(self) -> f64 {
        if self == Self::Feet { 0.3048 } else { 1.0 }
    }

    pub fn symbol(self) -> &'static str {
        if self == Self::Feet { "ft" } else { "m" }
    }

    pub fn length(self, metres: f64) -> String {
        let value = metres / self.metres();
        format!("{value:.*} {}", if value.abs() < 1000.0 { 2 } else { 1 }, self.symbol())
    }

    pub fn area(self, square_metres: f64) -> String {
        format!("{:.0} {}²", square_metres / self.metres().powi(2), self.symbol())
    }
}

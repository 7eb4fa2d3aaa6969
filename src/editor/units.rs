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

    /// In cubic yards, where lengths are in feet.
    pub fn volume(self, cubic_metres: f64) -> String {
        let (value, symbol) =
            if self == Self::Feet { (cubic_metres / 0.9144f64.powi(3), "yd³") } else { (cubic_metres, "m³") };
        format!("{value:.*} {symbol}", usize::from(value < 100.0))
    }

    pub fn area(self, square_metres: f64) -> String {
        format!("{:.0} {}²", square_metres / self.metres().powi(2), self.symbol())
    }
}

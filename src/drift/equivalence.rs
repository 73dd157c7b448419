//! Lists the senses in which two differing values can be equal, with the name and note for each.

/// The sense in which the two values of a change are, or may be, equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Equivalence {
    // Provably equal: see `provably_equal`.
    Number,
    /// The same boolean, such as `off` and `0`.
    Switch,
    Json,
    Quantity,
    Duration,
    Timestamp,
    // Possibly equal: see `possibly_equal`.
    Case,
    Order,
    /// The values differ in a trailing dot, slash or newline.
    Ending,
    /// One value is empty, and the other is absent.
    Empty,
    Float64,
    /// A list of one item, and that item.
    SingleItem,
    /// Such as `northeurope` and `North Europe`.
    DisplayName,
    Quotes,
    /// The provider has a field that the program does not send.
    AddedByProvider,
    /// Not equal, but the provider's value could be the program's value after rounding.
    Rounded,
    /// The input reports a change without showing the values.
    NotShown,
    None,
}

impl Equivalence {
    /// Returns the value of `equal_as` in JSON output, or `None` if no equivalence applies.
    pub fn name(self) -> Option<&'static str> {
        Some(self.name_and_note()?.0)
    }

    /// Returns the `equal_as` name, and the explanation for the user.
    pub(super) fn name_and_note(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Number => (
                "number",
                "equal as numbers; as versions or ids they would differ, so check which they are",
            ),
            Self::Switch => ("switch", "likely equal: both spell the same boolean"),
            Self::Json => ("json", "equal as JSON"),
            Self::Quantity => ("quantity", "equal as Kubernetes quantities"),
            Self::Duration => ("duration", "equal as durations"),
            Self::Timestamp => ("timestamp", "equal as timestamps: they name the same instant"),
            Self::Case => ("case", "perhaps equal: they differ in letter case"),
            Self::Order => ("order", "perhaps equal: they have the same items in another order"),
            Self::Ending => {
                ("ending", "perhaps equal: they differ in a final dot, slash or newline")
            }
            Self::Empty => ("empty", "perhaps equal: one is empty, and the other is absent"),
            Self::Float64 => ("float64", "perhaps equal: they round to the same 64-bit float"),
            Self::SingleItem => {
                ("wrapped", "perhaps equal: one is a list that holds only the other")
            }
            Self::DisplayName => {
                ("display", "perhaps equal: one is the other with spaces and capitals")
            }
            Self::Quotes => ("quotes", "perhaps equal: one is the other inside quotes"),
            Self::AddedByProvider => {
                ("added", "perhaps equal: the provider may have added the extra fields")
            }
            Self::Rounded | Self::NotShown | Self::None => return None,
        })
    }
}

//! The ways in which the two sides of a change can be alike.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Equivalence {
    // Under these readings they are provably equal.
    Number,
    Switch,
    Json,
    Quantity,
    Duration,
    Timestamp,
    // In these ways they are perhaps equal.
    Case,
    Order,
    Ending,
    Empty,
    Float64,
    /// A list of one item, and that item.
    SingleItem,
    /// Such as `northeurope` and `North Europe`.
    DisplayName,
    Quotes,
    /// The provider has a field that the program does not send.
    AddedByProvider,
    /// The old value could be the new one, rounded.
    Rounded,
    /// The input says that something changes, and not what.
    NotShown,
    None,
}

impl Equivalence {
    /// The word for the `equal_as` field.
    pub fn name(self) -> Option<&'static str> {
        Some(self.name_and_note()?.0)
    }

    pub(super) fn name_and_note(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Number => {
                ("number", "equal as numbers; as versions or ids they would differ, so you decide")
            }
            Self::Switch => ("switch", "likely equal: both mean the same as a switch"),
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
                ("added", "perhaps equal: the provider may add what only it has")
            }
            Self::Rounded | Self::NotShown | Self::None => return None,
        })
    }
}

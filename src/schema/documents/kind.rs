//! The kinds of document.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Document {
    /// The `objs` of a Kubernetes `ConfigGroup`.
    KubernetesObjects,
    /// The `containerDefinitions` of an ECS task.
    Containers,
    /// An IAM policy.
    Policy,
    /// The `values` of a Helm chart.
    ChartValues,
}

/// The name of a document's outermost object type.
pub(super) const ROOT: &str = "#";

impl Document {
    /// True if the provider takes the document as JSON text.
    pub fn may_be_text(self) -> bool {
        matches!(self, Self::Containers | Self::Policy)
    }
}

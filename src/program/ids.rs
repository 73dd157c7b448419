//! Typed indices into the lists of a `Program`.

use crate::ids::id_kind;

id_kind!(Parameters, ParameterId);
id_kind!(Variables, VariableId);
id_kind!(Resources, ResourceId);
id_kind!(InputGroups, InputGroupId);
id_kind!(References, ReferenceId);

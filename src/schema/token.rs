//! Finds the schema's name for a type, as the language host does.

use std::collections::BTreeMap;

/// `aws:s3:Bucket` finds `aws:s3/bucket:Bucket`, and `docker:Image` finds `docker:index/image:Image`.
pub(super) fn find<'a, T>(
    table: &'a BTreeMap<String, T>,
    spelling: &str,
) -> Option<(&'a String, &'a T)> {
    if table.is_empty() {
        return None;
    }
    let (package, module, name) = match spelling.split(':').collect::<Vec<_>>()[..] {
        [package, name] => (package, "index", name),
        [package, module, name] => (package, module, name),
        _ => return None,
    };
    let forms = [format!("{package}:{module}:{name}"), format!("{package}:{module}/{name}:{name}")];
    forms.iter().find_map(|form| {
        let any_case = || table.iter().find(|(token, _)| token.eq_ignore_ascii_case(form));
        table.get_key_value(form).or_else(any_case)
    })
}

//! Finds the local YAML plugins that a project can use.

use super::ProjectPath;
use super::project_path::resolve_folder;
use crate::config::{File, PLUGIN_NAME};
use crate::schema::component_paths;
use foldhash::HashSet;
use std::collections::VecDeque;

/// Loads each plugin that `project` names, and each that those name in turn. `load` returns `None`
/// for a folder with no YAML plugin, and `plugin_file` gives a loaded plugin's `PulumiPlugin.yaml`.
///
/// Pulumi resolves the paths in a plugin's own `packages` from the project's folder when it deploys,
/// and from the plugin's folder when it installs. Both are tried.
pub(super) fn load_all<P>(
    project_path: &ProjectPath,
    project: &File,
    load: impl Fn(&ProjectPath) -> Option<P>,
    plugin_file: impl Fn(&P) -> &File,
) -> Vec<P> {
    let named_by = |file: &File, base: &ProjectPath| -> Vec<ProjectPath> {
        let folders = component_paths(file.root()).map(|path| resolve_folder(base.folder(), path));
        folders.map(|folder| ProjectPath(folder.join(PLUGIN_NAME))).collect()
    };
    let mut queue = VecDeque::from(named_by(project, project_path));
    let (mut seen, mut plugins) = (HashSet::from_iter([project_path.clone()]), Vec::new());
    while let Some(path) = queue.pop_front() {
        if seen.insert(path.clone())
            && let Some(plugin) = load(&path)
        {
            queue.extend(named_by(plugin_file(&plugin), project_path));
            queue.extend(named_by(plugin_file(&plugin), &path));
            plugins.push(plugin);
        }
    }
    plugins
}

//! Checks that compare a resource with other resources, or with the provider version that it pins.

use super::{StructureError, StructureErrorKind};
use crate::config::File;
use crate::program::{Program, Resource, ResourceId};
use crate::schema::parse_major;
use crate::text::shorten;
use foldhash::HashMap;

/// Reports misuse of `defaultProvider`, and an unsupported `docker:Image`.
pub(crate) fn check_across_resources<'a>(program: &Program<'a>) -> Vec<StructureError<'a>> {
    let (file, mut errors) = (program.project.program, Vec::new());
    for resource in &program.resources {
        let (Some(token), Some(field)) =
            (resource.token, resource.node.field_entry("defaultProvider"))
        else {
            continue;
        };
        if !token.is_provider() {
            let message = "only a provider takes `defaultProvider`";
            errors.push(StructureError::at_entry(
                StructureErrorKind::ConflictingFields,
                file,
                field,
                message,
                "delete it, or move it to a resource of the type `pulumi:providers:NAME`",
            ));
        }
    }
    let default_providers = program.default_providers();
    if !default_providers.is_empty() {
        errors.extend(check_default_provider_conflicts(program, &default_providers));
    }
    errors.extend(
        program.resources.iter().filter_map(|resource| check_docker_image_version(file, resource)),
    );
    errors
}

/// Reports a `version` or `pluginDownloadURL` option that conflicts with a default provider. A
/// resource may repeat the provider's value, but an `fn::invoke` in a variable may not set either.
fn check_default_provider_conflicts<'a>(
    program: &Program<'a>,
    providers: &HashMap<&str, ResourceId>,
) -> Vec<StructureError<'a>> {
    let resources = program.resources.iter().filter_map(|resource| {
        Some((resource.token.filter(|token| !token.is_provider())?, resource.node, true))
    });
    let calls = program.variables.iter().filter_map(|variable| {
        let (token, _) = program.as_call(&variable.value)?;
        Some((token, variable.value.node.field("fn::invoke")?, false))
    });
    let mut errors = Vec::new();
    for (token, node, may_repeat) in resources.chain(calls) {
        let (Some(provider), Some(options)) = (
            providers.get(token.package()).map(|id| &program.resources[*id]),
            node.field("options"),
        ) else {
            continue;
        };
        for entry in
            ["version", "pluginDownloadURL"].iter().filter_map(|name| options.field_entry(name))
        {
            let name = entry.key_text();
            let provider_value =
                provider.node.field("options").and_then(|options| options.field(name)?.text());
            if options.field("provider").is_none()
                && !(may_repeat && provider_value == entry.value.text())
            {
                let message = format!(
                    "`{name}` conflicts with the default provider `{}`",
                    shorten(provider.name.text().unwrap_or_default())
                );
                errors.push(StructureError::at_entry(
                    StructureErrorKind::ConflictingFields,
                    program.project.program,
                    entry,
                    message,
                    "set it on that provider instead",
                ));
            }
        }
    }
    errors
}

fn check_docker_image_version<'a>(
    file: &'a File,
    resource: &Resource<'a>,
) -> Option<StructureError<'a>> {
    resource.token.filter(|token| ["docker:Image", "docker:image:Image"].contains(&token.text))?;
    let version = resource.node.field("options")?.field("version")?;
    let major = parse_major(version.text()?)?;
    let message = "Pulumi YAML cannot use `docker:Image` before version 4 of the provider";
    (major < 4).then(|| {
        StructureError::new(
            StructureErrorKind::InvalidType,
            file,
            version.span,
            message,
            "set `version` to 4.0.0 or later",
        )
    })
}

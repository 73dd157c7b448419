//! Checks the outputs that a program reads through a stack reference, when the referenced project
//! is in the same repository. Reports an output that is missing, has the wrong type, or has lost
//! digits.

use crate::bind::Replacement;
use crate::config::{Primitive, Type};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Access;
use crate::infer::{
    Evidence, ExpectedType, Exponent, Exporter, Exporters, Exports, ImportedValue, StackOutputUse,
};
use crate::lint::similar_names::MAX_SUGGESTIONS;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::Reference;
use crate::schema::StringCoercion;
use crate::text::{Command, Help, OrderedMap, closest_name, help, join_names, shorten};
use crate::yaml::{Value, nest_under, yaml_snippet};

pub(crate) const RULE: Rule = Rule {
    name: "stack-output",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A referenced stack lacks an output, or exports it in the wrong type.",
    explanation: r#"
A stack reference names a project in the same repository, and reads an output that the project does
not export, or exports in another type than the [expected type](docs/types.md#the-expected-type). The
reference is not checked if that project is outside the repository, is written in another language,
or has the same name as another project. An output that it takes from a third project is followed there.

A number or boolean where a string is expected has a fix, which `render` and the hook apply in their
output. A number that is read as text is also reported if it has lost digits before it is exported,
as the config value `"1.30"` does. Only the other project can correct that.

```yaml Pulumi.yaml
resources:
  net: {type: "pulumi:pulumi:StackReference", properties: {name: acme/net/prod}}
outputs:
  network: ${net.outputs["vpcID"]}
```

```yaml net/Pulumi.yaml
name: net
runtime: yaml
outputs:
  vpcId: vpc-1
```
"#,
};

/// Groups the outputs that the program reads by the reference that yields them.
pub(crate) fn uses_by_site<'s, 'a>(
    context: &Context<'s, 'a>,
) -> Vec<(&'a Reference<'a>, Vec<&'s StackOutputUse<'a>>)> {
    let mut by_site = OrderedMap::default();
    for used in &context.analysis.stack_outputs {
        let Some(site) = used.site else { continue };
        by_site.entry(site.id).or_insert((site, Vec::new())).1.push(used);
    }
    by_site.into_values().collect()
}

/// Proposes to convert the output at `site` to text, in a way that suits any scalar.
pub(crate) fn as_text<'a>(site: &'a Reference<'a>, uses: &[&StackOutputUse<'a>]) -> Proposal<'a> {
    let expects_string =
        |used: &&&StackOutputUse| used.expected_type.is_some_and(|it| it.ty == Type::String);
    let inner_steps = uses.first().map_or(0, |used| used.path.len().saturating_sub(1));
    let proposal = Proposal::replace(site, Replacement::WithAllDigits { inner_steps });
    proposal.fixing(uses.iter().filter(expects_string).map(|used| used.id), Access::AsText)
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let (mut lints, mut exporters) = (Vec::new(), Exporters::new(context.program));
    for (site, uses) in uses_by_site(context) {
        let may_suggest = lints.len() < MAX_SUGGESTIONS;
        let found = uses.iter().filter_map(|used| {
            let Exporter::Stack(target) = &used.exporter else { return None };
            let exports = exporters.project_exports(&target.project)?;
            let read = Read { context, site, project: &target.project, output: used.output() };
            let Some(place) = exports.places.get(used.output()) else {
                return Some(Lint::at_reference(site, read.missing_output(&exports, may_suggest)));
            };
            let mut lint =
                read.check_value(used.expected_type?, &exporters.value_of(used), &uses)?;
            lint.finding = lint.finding.related(place.clone(), "exported here");
            Some(lint)
        });
        lints.extend(found.min_by_key(|lint| !lint.finding.is_error()));
    }
    // A warning that changes nothing in the output would be noise in every deployment.
    lints.retain(|lint| {
        !context.is_producing_output || lint.finding.is_error() || lint.output_fix.is_some()
    });
    lints
}

/// One reference to an output of another project.
struct Read<'r, 's, 'a> {
    context: &'r Context<'s, 'a>,
    site: &'a Reference<'a>,
    project: &'r str,
    output: &'r str,
}

impl<'a> Read<'_, '_, 'a> {
    /// Starts a finding that says what the project `exports`.
    fn finding(&self, exports: &str) -> Finding {
        let message = format!("the project `{}` exports {exports}", shorten(self.project));
        RULE.finding(self.context.program.place(self.site.span), message)
    }

    /// Builds the finding for an output that is not in `exports`. A suggestion reads all of them, so
    /// one is made only if `may_suggest`.
    fn missing_output(&self, exports: &Exports, may_suggest: bool) -> Finding {
        let names = exports.places.keys().take_while(|_| may_suggest).map(String::as_str);
        let near = closest_name(self.output, names.clone());
        let help = match (near, Vec::from_iter(names)) {
            (Some(near), _) => Help::did_you_mean(near),
            (None, names) if names.is_empty() => {
                let lines = nest_under(&["outputs", self.output], Value::Null);
                format!("export it from that project:{}", yaml_snippet(&lines, "VALUE")).into()
            }
            (None, names) => format!("its outputs are {}", join_names(&names)).into(),
        };
        let place = near.and_then(|near| exports.places.get(near)).unwrap_or(&exports.block);
        self.finding(&format!("no `{}`", shorten(self.output)))
            .label("Pulumi would send null, or `<nil>` inside text")
            .related(place.clone(), "that project is here")
            .help(help)
    }

    /// Reports a value that has lost digits, or has another type than the input expects.
    fn check_value(
        &self,
        expected_type: ExpectedType,
        value: &ImportedValue,
        uses: &[&StackOutputUse<'a>],
    ) -> Option<Lint<'a>> {
        let (context, site, output) = (self.context, self.site, shorten(self.output));
        let expects_string = expected_type.ty == Type::String;
        if expects_string && value.has_lost_digits {
            let finding = self
                .finding(&format!("`{output}` as a number that has lost digits"))
                .label("it is read as text here, and differs from what that project wrote")
                .help("export it as a string: quote a literal, or declare the key with `type: string` and run `pyamlfix fix` there");
            return Some(Lint::at_reference(site, finding));
        }
        let is_fixable = expects_string && site.slot.is_evaluated();
        // Generated output also converts a value that is a number only on some stacks, or may be one.
        let may_be_number = is_fixable
            && context.is_producing_output
            && !value.may_be_null
            && value.exponent != Exponent::Never;
        let exported = value.primitive().or(may_be_number.then_some(Primitive::Number))?;
        let severity = mismatch_severity(expected_type, exported)?;
        let ty = Type::from(exported).with_article();
        let help = if expects_string {
            let call = Value::map([("fn::toJSON", Value::string(site.text()))]);
            format!("export the value as a string, or convert it here:{}", yaml_snippet(&call, ""))
        } else {
            format!("export the value as {}", expected_type.ty.with_article())
        };
        let finding = self
            .finding(&format!("`{output}` as {ty}"))
            .with_severity(if value.primitive().is_some() { severity } else { Severity::Warning })
            .label(expected_type.explain())
            .help(help);
        // A null would become the string "null".
        let proposal = (is_fixable && !value.may_be_null).then(|| {
            as_text(site, uses).with_advice(help![Command::FIX, " converts it to a string"])
        });
        Some(
            Lint::at_reference(site, finding)
                .with_proposals(proposal.clone())
                .with_output_fix(context, proposal),
        )
    }
}

/// Returns how serious it is to get an `exported` value for `expected_type`. Text converts any
/// scalar, and so does a string input of a provider that wraps a Terraform provider.
fn mismatch_severity(expected_type: ExpectedType, exported: Primitive) -> Option<Severity> {
    expected_type.ty.primitive().filter(|expected| *expected != exported)?;
    match expected_type.evidence {
        Evidence::Text => None,
        Evidence::Schema(schema_source)
            if schema_source.at_strings == StringCoercion::Converts
                && expected_type.ty == Type::String =>
        {
            None
        }
        Evidence::Schema(schema_source) if schema_source.at_strings != StringCoercion::Refuses => {
            Some(Severity::Warning)
        }
        Evidence::Name(_) => Some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}

//! The table of the inputs that hold a document.
//!
//! A name alone does not tell: the `policy` of an `aws:ecr:RepositoryPolicy` is an IAM policy, and
//! that of an `aws:ecr:LifecyclePolicy` is not.

use super::Document;
use crate::schema::token_parts;
use std::sync::LazyLock;

/// Each row has a document, a package, the path of an input without list indexes, and the resource
/// types that have this input. A module is written without its part after `/`.
const INPUTS: [(Document, &str, &str, &str); 18] = [
    (Document::KubernetesObjects, "kubernetes", "objs", "yaml:ConfigGroup"),
    (Document::ChartValues, "kubernetes", "values", "helm.sh:Release helm.sh:Chart"),
    (Document::Containers, "aws", "containerDefinitions", "ecs:TaskDefinition"),
    (Document::Policy, "aws", "assumeRolePolicy", "iam:Role"),
    (Document::Policy, "aws", "inlinePolicies.policy", "iam:Role"),
    (
        Document::Policy,
        "aws",
        "policy",
        "acmpca:Policy apigateway:DomainName apigateway:RestApi apigateway:RestApiPolicy
        backup:VaultPolicy bedrock:AgentcoreResourcePolicy cloudwatch:EventBusPolicy
        codebuild:ResourcePolicy dsql:ClusterPolicy dynamodb:ResourcePolicy ec2:VpcEndpoint
        ec2:VpcEndpointPolicy ecr:RegistryPolicy ecr:RepositoryPolicy ecrpublic:RepositoryPolicy
        efs:FileSystemPolicy eks:PodIdentityAssociation glacier:VaultLock glue:ResourcePolicy
        iam:GroupPolicy iam:Policy iam:RolePolicy iam:UserPolicy iot:Policy kinesis:ResourcePolicy
        kms:ExternalKey kms:Key kms:KeyPolicy kms:ReplicaExternalKey kms:ReplicaKey
        lambda:ResourcePolicy mediastore:ContainerPolicy msk:ClusterPolicy
        networkfirewall:ResourcePolicy oam:SinkPolicy opensearchingest:ResourcePolicy
        redshift:ResourcePolicy redshiftserverless:ResourcePolicy s3:AccessPoint s3:Bucket
        s3:BucketPolicy s3:BucketV2 s3control:AccessGrantsInstanceResourcePolicy
        s3control:AccessPointPolicy s3control:BucketPolicy s3control:ObjectLambdaAccessPointPolicy
        schemas:RegistryPolicy secretsmanager:Secret secretsmanager:SecretPolicy ses:IdentityPolicy
        sesv2:EmailIdentityPolicy sns:Topic sns:TopicPolicy sqs:Queue sqs:QueuePolicy
        transfer:Access transfer:User vpclattice:AuthPolicy vpclattice:ResourcePolicy",
    ),
    (
        Document::Policy,
        "aws",
        "policyDocument",
        "amp:ResourcePolicy cloudwatch:LogResourcePolicy codeartifact:DomainPermissions
        codeartifact:RepositoryPermissionsPolicy xray:ResourcePolicy",
    ),
    (
        Document::Policy,
        "aws",
        "accessPolicy",
        "cloudsearch:DomainServiceAccessPolicy cloudwatch:LogDestinationPolicy glacier:Vault",
    ),
    (
        Document::Policy,
        "aws",
        "accessPolicies",
        "elasticsearch:Domain elasticsearch:DomainPolicy opensearch:Domain opensearch:DomainPolicy",
    ),
    (
        Document::Policy,
        "aws",
        "resourcePolicy",
        "s3tables:TableBucketPolicy s3tables:TablePolicy sagemaker:ModelPackageGroupPolicy",
    ),
    (
        Document::Policy,
        "aws",
        "deliveryDestinationPolicy",
        "cloudwatch:LogDeliveryDestinationPolicy",
    ),
    (Document::Policy, "aws", "inlinePolicy", "ssoadmin:PermissionSetInlinePolicy"),
    (Document::Policy, "aws", "repositoryPolicy", "ecr:RepositoryCreationTemplate"),
    (Document::Policy, "aws", "sessionPolicy", "rolesanywhere:Profile"),
    (Document::Policy, "aws-native", "assumeRolePolicyDocument", "iam:Role"),
    (Document::Policy, "aws-native", "policies.policyDocument", "iam:Group iam:Role iam:User"),
    (
        Document::Policy,
        "aws-native",
        "policyDocument",
        "iam:GroupPolicy iam:ManagedPolicy iam:RolePolicy iam:UserPolicy s3:BucketPolicy",
    ),
    (Document::Policy, "aws-native", "keyPolicy", "kms:Key"),
];

/// One input of one resource type.
struct DocumentInput {
    /// The package, module and name of the resource type.
    owner: [&'static str; 3],
    path: &'static str,
    document: Document,
}

/// Sorted by owner.
static BY_OWNER: LazyLock<Vec<DocumentInput>> = LazyLock::new(|| {
    let mut inputs = Vec::new();
    for (document, package, path, owners) in INPUTS {
        for (module, name) in owners.split_whitespace().filter_map(|owner| owner.split_once(':')) {
            inputs.push(DocumentInput { owner: [package, module, name], path, document });
        }
    }
    inputs.sort_by_key(|input| input.owner);
    inputs
});

/// A place on the way from a resource's properties to a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::schema) struct DocumentPath {
    /// The first input in `BY_OWNER` that the way may lead to.
    index: u16,
    /// The number of fields entered so far.
    depth: u8,
}

impl DocumentPath {
    /// Returns the start of the way, if the resource type has an input that holds a document.
    pub fn start(token: &str) -> Option<Self> {
        let [package, module, name] = token_parts(token)?;
        let owner = [package, module.split('/').next()?, name];
        let index = BY_OWNER.partition_point(|input| input.owner < owner);
        BY_OWNER.get(index).filter(|input| input.owner == owner)?;
        Some(Self { index: index.try_into().ok()?, depth: 0 })
    }

    /// Enters the field `name`. Returns `None` if no document lies that way.
    pub fn field(self, name: &str) -> Option<Self> {
        let inputs = BY_OWNER.get(usize::from(self.index)..)?;
        let owner = inputs.first()?.owner;
        // No two inputs of a resource type start with the same field.
        let count = if self.depth == 0 { inputs.len() } else { 1 };
        let mut own = inputs.iter().take(count).take_while(|input| input.owner == owner);
        let offset = own.position(|it| it.path.split('.').nth(self.depth.into()) == Some(name))?;
        Some(Self { index: self.index + u16::try_from(offset).ok()?, depth: self.depth + 1 })
    }

    /// Returns the document, if the way has reached it.
    pub fn document(self) -> Option<Document> {
        let input = BY_OWNER.get(usize::from(self.index))?;
        (input.path.split('.').count() == usize::from(self.depth)).then_some(input.document)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{Schema, TokenKind, TypeCursor};

    #[test]
    fn every_input_in_the_table_exists_and_leads_to_its_document() {
        let schema = Schema::default();
        for DocumentInput { owner: [package, module, name], path, document } in BY_OWNER.iter() {
            let tokens = match *package {
                "kubernetes" => schema.tokens(TokenKind::Resource, package),
                _ => vec![format!("{package}:{module}:{name}")],
            };
            let is_owner = |token: &&String| token.contains(module) && token.ends_with(name);
            let token = tokens.iter().find(is_owner).unwrap();
            let mut cursor = TypeCursor::from(schema.resource(token).expect(token).inputs());
            for field in path.split('.') {
                let object = cursor.item().map_or(cursor, TypeCursor::from);
                cursor = object.field(field, &schema).expect(token).into();
            }
            assert_eq!(cursor.schema_source().document(), Some(*document), "{token}");
        }
    }
}

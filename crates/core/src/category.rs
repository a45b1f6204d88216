//! The categories that extracted facts are filed under.

use crate::Visibility;

/// In the order to try them: a project's, then events, then a person's.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Category {
    TechStack,
    Convention,
    Architecture,
    Dependency,
    Decision,
    Interaction,
    Workflow,
    Procedure,
    TaskContext,
    Preference,
    PersonalFact,
    TechnicalSkill,
    DomainKnowledge,
}

impl Category {
    pub fn description(self) -> &'static str {
        match self {
            Self::TechStack => "A language, framework or tool that a project is built with",
            Self::Convention => "A project's habit of naming, style or layout",
            Self::Architecture => "How a project's parts fit together",
            Self::Dependency => "A package, version or service that a project relies on",
            Self::Decision => "A choice that was made, with its reason",
            Self::Interaction => "Something notable that was said or happened",
            Self::Workflow => "How work moves from start to finish",
            Self::Procedure => "The steps that get one thing done",
            Self::TaskContext => "The state of the work in hand",
            Self::Preference => "How a person likes things to be",
            Self::PersonalFact => "Who a person is, or their circumstances",
            Self::TechnicalSkill => "What a person knows how to do",
            Self::DomainKnowledge => "What a person knows of a field",
        }
    }

    /// Whether it is about a person, and so holds in every project.
    pub fn is_personal(self) -> bool {
        use Category::*;
        matches!(self, Preference | PersonalFact | TechnicalSkill | DomainKnowledge)
    }

    /// Whether it says nothing without a project.
    pub fn needs_project(self) -> bool {
        matches!(self, Self::TechStack | Self::Convention | Self::Architecture | Self::Dependency)
    }

    /// Who reads it, where the category is left to choose.
    pub fn visibility(self) -> Visibility {
        if self.is_personal() || self == Self::TaskContext {
            Visibility::Private
        } else {
            Visibility::Shared
        }
    }
}

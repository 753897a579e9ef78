//! The stages that LLVM takes a DAG through.

use dagdbg_trace::StageName;

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DagStage {
    /// A DAG that was pasted without its title.
    Unknown,
    Build,
    Combine1,
    LegalizeTypes,
    CombineTypes,
    LegalizeVectors,
    LegalizeVectorTypes,
    CombineVectors,
    Legalize,
    Combine2,
    Select,
    Schedule,
}

/// The words before "selection DAG" in each dump's title.
const TITLES: [(DagStage, &str); 10] = [
    (DagStage::Build, "Initial"),
    (DagStage::Combine1, "Optimized lowered"),
    (DagStage::LegalizeTypes, "Type-legalized"),
    (DagStage::CombineTypes, "Optimized type-legalized"),
    (DagStage::LegalizeVectors, "Vector-legalized"),
    (DagStage::LegalizeVectorTypes, "Vector/type-legalized"),
    (DagStage::CombineVectors, "Optimized vector-legalized"),
    (DagStage::Legalize, "Legalized"),
    (DagStage::Combine2, "Optimized legalized"),
    (DagStage::Select, "Selected"),
];

impl DagStage {
    pub(crate) fn from_title(title: &str) -> Option<Self> {
        let (stage, _) = TITLES.iter().find(|(_, known)| *known == title)?;
        Some(*stage)
    }

    pub(crate) fn name(self) -> StageName {
        match self {
            Self::Unknown => StageName::new("dag"),
            Self::Build => StageName::BUILD,
            Self::Combine1 => StageName::COMBINE1,
            Self::LegalizeTypes => StageName::LEGALIZE_TYPES,
            Self::CombineTypes => StageName::COMBINE_LT,
            Self::LegalizeVectors => StageName::LEGALIZE_VECTORS,
            Self::LegalizeVectorTypes => StageName::LEGALIZE_TYPES2,
            Self::CombineVectors => StageName::COMBINE_LV,
            Self::Legalize => StageName::LEGALIZE,
            Self::Combine2 => StageName::COMBINE2,
            Self::Select => StageName::ISEL,
            Self::Schedule => StageName::SCHED,
        }
    }

    /// The title, where the stage's name does not imply it.
    pub(crate) fn own_title(self) -> Option<String> {
        if self == Self::Unknown {
            return Some("Selection DAG".to_owned());
        }
        let (_, words) = TITLES.iter().find(|(stage, _)| *stage == self)?;
        let is_standard = StageName::STANDARD.contains(&self.name());
        (!is_standard).then(|| format!("{words} selection DAG"))
    }

    /// The stage that comes next, if no vector needs legalizing.
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Unknown => Self::Unknown,
            Self::Build => Self::Combine1,
            Self::Combine1 => Self::LegalizeTypes,
            Self::LegalizeVectors => Self::LegalizeVectorTypes,
            Self::LegalizeVectorTypes => Self::CombineVectors,
            Self::LegalizeTypes | Self::CombineTypes | Self::CombineVectors => Self::Legalize,
            Self::Legalize => Self::Combine2,
            Self::Combine2 => Self::Select,
            Self::Select | Self::Schedule => Self::Schedule,
        }
    }
}

//! Choosing vector instructions at run time, so that one wheel suits every machine.

#![allow(unsafe_code)]

use std::sync::OnceLock;

/// The environment variable that forces a level, by its name.
const OVERRIDE: &str = "AMAZONS_KERNEL";

/// A family of instructions that has kernels of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Proof that this machine runs the instructions of a [`Level`]: only detection makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(Level);

#[derive(Clone, Debug, thiserror::Error)]
#[error("{OVERRIDE}={name} is not a kernel that this machine has; it has {available}")]
pub struct UnknownKernel {
    name: String,
    available: String,
}

impl Cpu {
    pub const PORTABLE: Self = Self(Level::Portable);

    /// Every level that this machine runs, the best first.
    #[cfg(target_arch = "x86_64")]
    pub fn available() -> Vec<Self> {
        macro_rules! has {
            ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
        }
        let mut found = vec![];
        if has!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt") {
            if has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
                && has!("avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512vpopcntdq")
            {
                found.push(Self(Level::Avx512));
            }
            found.push(Self(Level::Avx2));
        }
        found.push(Self::PORTABLE);
        found
    }

    /// Only x86-64 has kernels of its own.
    #[cfg(not(target_arch = "x86_64"))]
    pub fn available() -> Vec<Self> {
        vec![Self::PORTABLE]
    }

    /// The best level, or the one that the environment variable names.
    pub fn requested() -> Result<Self, UnknownKernel> {
        let available = Self::available();
        let Some(name) = std::env::var(OVERRIDE).ok().filter(|name| !name.is_empty()) else {
            return Ok(available[0]);
        };
        available.iter().copied().find(|cpu| cpu.name() == name).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|cpu| cpu.name()).collect();
            UnknownKernel { name, available: names.join(", ") }
        })
    }

    /// [`Cpu::requested`], looked up once.
    pub fn current() -> Self {
        static CURRENT: OnceLock<Cpu> = OnceLock::new();
        *CURRENT.get_or_init(|| Self::requested().unwrap_or(Self::PORTABLE))
    }

    #[inline(always)]
    pub fn level(self) -> Level {
        self.0
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        }
    }

    /// What [`vectorised`] expands to.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce(Self) -> R) -> R {
        match self.0 {
            Level::Portable => work(Self::PORTABLE),
            // SAFETY: a `Cpu` of this level exists only if `available` found its features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

/// Compiles a closure once for each level, and runs the copy of this machine, or of a given `Cpu`.
///
/// Mark its hot callees `#[inline(always)]`. The `Cpu` that it receives is then a constant, so
/// choosing a kernel inside a loop costs nothing.
macro_rules! vectorised {
    (|$cpu:pat_param| $work:expr $(,)?) => {
        $crate::support::vectorised!($crate::support::Cpu::current(), |$cpu| $work)
    };
    ($given:expr, |$cpu:pat_param| $work:expr $(,)?) => {
        $given.run(
            #[inline(always)]
            |$cpu| $work,
        )
    };
}
pub(crate) use vectorised;

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub(super) fn with_avx2<R>(work: impl FnOnce(Cpu) -> R) -> R {
    work(Cpu(Level::Avx2))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
#[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vnni,avx512vpopcntdq")]
pub(super) fn with_avx512<R>(work: impl FnOnce(Cpu) -> R) -> R {
    work(Cpu(Level::Avx512))
}

//! Making an ELF program of what lld has linked for another system.
//!
//! The code needs nothing from that system, so only the file's form is in the way.

use object::{Architecture, Object, ObjectSection, ObjectSegment, elf};

use crate::machine::Machine;

const PAGE: usize = 0x1000;

/// The same segments at the same addresses, and the fixed memory if it is not mapped. All machines that have
/// other formats are little-endian.
pub(super) fn wrapped(file: &object::File<'_>, entry: u64, machine: &Machine) -> Vec<u8> {
    let memory = machine.memory();
    let own = file
        .segments()
        .filter(|it| it.address() != 0 && it.size() != 0);
    let mut segments =
        Vec::from_iter(own.map(|it| (it.address(), it.size(), it.data().unwrap_or_default())));
    let fixed = (
        memory.values.start,
        memory.arena.end - memory.values.start,
        &[][..],
    );
    segments.extend(machine.mapping().is_none().then_some(fixed));

    let word = machine.word;
    let (header_size, entry_size) = if word == 8 { (64, 56) } else { (52, 32) };
    let number = match machine.architecture {
        Architecture::X86_64 => 62,
        Architecture::Aarch64 => 183,
        _ => 3,
    };
    let mut bytes = Vec::from(elf::ELFMAG);
    let mut put = |fields: &[(u64, usize)]| {
        for (value, size) in fields {
            bytes.extend(&value.to_le_bytes()[..*size]);
        }
    };
    // The class, the byte order, the version and padding; then an executable of version 1.
    put(&[
        (word as u64 / 4, 1),
        (1, 1),
        (1, 2),
        (0, 8),
        (2, 2),
        (number, 2),
        (1, 4),
    ]);
    put(&[(entry, word), (header_size, word), (0, word), (0, 4)]);
    put(&[
        (header_size, 2),
        (entry_size, 2),
        (segments.len() as u64, 2),
        (0, 6),
    ]);

    let first_offset =
        (header_size as usize + entry_size as usize * segments.len()).next_multiple_of(PAGE);
    let mut contents = Vec::new();
    for (address, size, data) in segments {
        const LOAD: (u64, usize) = (1, 4);
        let is_code = (address..address + size).contains(&entry);
        let access = (if is_code { 0b101 } else { 0b110 }, 4);
        let data = &data[..data.len().min(size as usize)];
        let offset = (first_offset + contents.len()) as u64;
        let place = [offset, address, address, data.len() as u64, size].map(|it| (it, word));
        match word {
            8 => put(&[&[LOAD, access], &place[..], &[(PAGE as u64, 8)]].concat()),
            _ => put(&[&[LOAD], &place[..], &[access, (PAGE as u64, 4)]].concat()),
        }
        contents.extend(data);
        contents.resize(contents.len().next_multiple_of(PAGE), 0);
    }
    bytes.resize(first_offset, 0);
    bytes.extend(contents);
    bytes
}

/// In PowerPC's ELFv1, a function's symbol is a descriptor that starts with the address of its code.
#[derive(Default)]
pub(crate) struct Descriptors {
    address: u64,
    bytes: Vec<u8>,
}

impl Descriptors {
    pub(crate) fn of(file: &object::File<'_>) -> Self {
        file.section_by_name(".opd")
            .map_or_else(Self::default, |section| Self {
                address: section.address(),
                bytes: section.data().unwrap_or_default().to_vec(),
            })
    }

    pub(crate) fn code_of(&self, descriptor: u64) -> Option<u64> {
        let offset = usize::try_from(descriptor.checked_sub(self.address)?).ok()?;
        Some(u64::from_be_bytes(
            *self.bytes.get(offset..)?.first_chunk()?,
        ))
    }
}

/// lld does not know of [`Descriptors`], and has each call branch to the descriptor itself.
pub(super) fn with_calls_past_descriptors(
    file: &object::File<'_>,
    bytes: &[u8],
) -> Option<Vec<u8>> {
    const OPCODE_AND_ABSOLUTE: u32 = 0xfc00_0002;
    const BRANCH: u32 = 0x4800_0000;
    const DISTANCE: u32 = 0x03ff_fffc;
    /// The last byte of `e_flags`, which holds the version of the ABI.
    const ABI_VERSION: usize = 0x33;

    let descriptors = Some(Descriptors::of(file)).filter(|it| !it.bytes.is_empty())?;
    let mut bytes = bytes.to_vec();
    for section in file
        .sections()
        .filter(|it| it.kind() == object::SectionKind::Text)
    {
        let (start, size) = section.file_range()?;
        let (instructions, _) = bytes[start as usize..][..size as usize].as_chunks_mut();
        for (instruction, address) in instructions
            .iter_mut()
            .zip((section.address()..).step_by(4))
        {
            let bits = u32::from_be_bytes(*instruction);
            let target = address + u64::from(bits & DISTANCE);
            if let Some(code) = descriptors
                .code_of(target)
                .filter(|_| bits & OPCODE_AND_ABSOLUTE == BRANCH)
            {
                *instruction =
                    (bits & !DISTANCE | code.wrapping_sub(address) as u32 & DISTANCE).to_be_bytes();
            }
        }
    }
    bytes[ABI_VERSION] = 1;
    Some(bytes)
}

//! The Protobuf API, its generated code, and conversions to the domain's types.

pub mod codec;
pub mod convert;
pub mod json;
mod redactions;
mod rpc;
mod status;

pub use redactions::describe_redactions;
pub use rpc::rpc_at;
pub use status::{from_status, reply, to_status};

/// The public API.
#[allow(clippy::all)]
pub mod v1 {
    tonic::include_proto!("scrubjay.v1");
}

/// Calls that only services make.
#[allow(clippy::all)]
pub mod internal {
    pub use self::v1::*;

    // The generated code finds the public API's messages by their package's depth.
    mod v1 {
        tonic::include_proto!("scrubjay.internal.v1");
    }
}

/// Every `.proto` file with its comments, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

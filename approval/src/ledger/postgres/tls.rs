//! TLS that always checks the server's certificate and name.

use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::LedgerError;

/// What `sslrootcert` names: a file, or the system's own roots.
pub(super) fn named_roots(name: &str) -> Result<RootCertStore, LedgerError> {
    if name == "system" {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        return Ok(roots);
    }
    let unreadable = |cause| LedgerError::store(format!("the `sslrootcert` file cannot be read: {cause}"));
    roots_in_pem(&std::fs::read(name).map_err(unreadable)?)
}

pub(super) fn roots_in_pem(pem: &[u8]) -> Result<RootCertStore, LedgerError> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem))
    {
        roots.add(certificate.map_err(LedgerError::store)?).map_err(LedgerError::store)?;
    }
    Ok(roots)
}

pub(super) fn connector(roots: RootCertStore) -> Result<MakeRustlsConnect, LedgerError> {
    if roots.is_empty() {
        return Err(LedgerError::store("the root certificates hold no PEM certificate"));
    }
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange; a host can install a provider that has"
    )]
    let ring = || rustls::crypto::ring::default_provider().into();
    let provider = rustls::crypto::CryptoProvider::get_default().cloned().unwrap_or_else(ring);
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(LedgerError::store)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(config))
}

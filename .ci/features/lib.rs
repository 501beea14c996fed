//! Empty: the manifest does the work.

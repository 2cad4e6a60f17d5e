fn main() {
    // Cargo does not see which files `include_dir!` reads.
    println!("cargo:rerun-if-changed=../../../datasets/paper");
    println!("cargo:rerun-if-changed=../../../datasets/pilot");
}

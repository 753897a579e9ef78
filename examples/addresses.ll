; Addresses: each kind of leaf, and its Target twin
;
; Selection would try to match a GlobalAddress, so legalize swaps it for a twin that is left alone,
; under nodes that make the upper and the lower bits. A constant that would take many instructions
; gets an address too, in the constant pool.
target triple = "riscv64"

@seed = dso_local global i64 0
@draws = dso_local thread_local global i64 0

define i64 @draw() {
entry:
  %old = load i64, ptr @seed, align 8
  %new = mul i64 %old, 6364136223846793005
  store i64 %new, ptr @draws, align 8
  ret i64 %new
}

define void @resume_at(ptr %saved) {
entry:
  store ptr blockaddress(@resume_at, %later), ptr %saved, align 8
  %where = load volatile ptr, ptr %saved, align 8
  indirectbr ptr %where, [label %later]

later:
  ret void
}

define void @clear(ptr %sink, i64 %size) {
entry:
  %buffer = alloca [64 x i8], align 8
  store ptr %buffer, ptr %sink, align 8
  call void @llvm.memset.p0.i64(ptr %buffer, i8 0, i64 %size, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

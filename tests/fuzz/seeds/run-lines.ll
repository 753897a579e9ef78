; REQUIRES: asserts && (x86-registered-target || !system-windows)
; DEFINE: %{options} = -O2 -verify-machineinstrs
; REDEFINE: %{options} = -O0 \
; REDEFINE:   -global-isel
; RUN: llc -mtriple=riscv32 -mattr=+m %{options} < %s | FileCheck %s --check-prefixes=CHECK,RV32
; RUN: sed 's/iXLen/i64/g' %s | llc -mtriple=riscv64 \
; RUN:   -o - 2>&1 | FileCheck -check-prefix=RV64 %s
; RUN: sed -e "s|\(i32\)|\1|" -e '/DROP/d' < %s > %t.ll && not --crash llc %t.ll -o /dev/null
; RUN: split-file %s %t; %if asserts %{ llc -debug %t/a.ll %} %else %{ cat %t/a.ll | llc %}
; RUN: env A=1 llc -mcpu='generic' -stop-after=finalize-isel %s -o %t.mir; llc -x mir %t.mir

;--- a.ll
define iXLen @f(iXLen %x) {
; CHECK-LABEL: f:
  ret iXLen %x
}

// What a description that is written for LLVM includes.
#library

include "Target.td"

// Nodes that this backend never makes, as atomics are calls here. Their patterns are passed over.
foreach operation = ["load", "store", "swap", "cmp_swap", "load_add", "load_sub", "load_and",
                     "load_or", "load_xor", "load_nand", "load_min", "load_max", "load_umin",
                     "load_umax"] in {
  def atomic_ # operation : NeverMatches;
  foreach width = [8, 16, 32, 64] in {
    def atomic_ # operation # _ # width : NeverMatches;
    def atomic_ # operation # _i # width : NeverMatches;
  }
}

// LLVM declares its intrinsics in files of its own. One that is used undeclared is reported.
class UndeclaredIntrinsic : NeverMatches;
def undeclared_intrinsic : UndeclaredIntrinsic;
#implicit int_ undeclared_intrinsic

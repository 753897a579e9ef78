// bits<n>, bit ranges and slices.

class Format<bits<3> function> {
  bits<8> Word = 0;
  bits<2> Register;
  let Word{7-5} = function;
  let Word{1...0} = Register;
}

def Plain : Format<0b101> { let Register = 2; }
assert !eq(Plain.Word, 0xa2), "a range binds late";
assert !eq(Plain.Word{7, 6, 1}, 0b101), "a slice lists its high bit first";
assert !eq(Plain.Word{0-3}, 0b0100), "a rising range reverses";

let Word<3> = 1, Register = 0 in def Patched : Format<-1>;
assert !eq(Patched.Word, 0xe8), "a negative number fills its width";

def Whole : Format<7> { let Word = 1; }
assert !eq(Whole.Word, 1), "a whole value replaces the ranges before it";

def Joined { bits<4> High = 1; bit Flag = true; bits<7> All = {High, 0b01, Flag}; int Number = All; }
assert !eq(Joined.Number, 0b0001011), "parts keep their widths";

defvar Mask = 0xff00;
assert !eq(Mask{11-4}, 0xf0), "an integer can be sliced";
assert !eq(0xffffffffffffffff, -1), "hexadecimal fills 64 bits";

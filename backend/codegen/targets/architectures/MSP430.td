// The MSP430, for LLVM and for the descriptions that borrow its hooks.

def msp430_holds : PatFrag<(ops node:$cc),
    (test_flags (numbered_condition $cc, SETEQ, SETNE, SETUGE, SETULT, SETGE, SETLT))>;

def : Architecture<"MSP430ISD", ["msp430"]> {
  let StackPointer = "sp";
  let AbsoluteBase = "sr";
  let Nodes = [
    Node<"CALL", -1, (call $a)>,
    Node<"Wrapper", 1, (add $a, 0), "MSP430Wrapper">,
    Node<"CMP", 2, (set_flags $a, $b), "MSP430cmp">,
    Node<"BR_CC", 2, (brcond (msp430_holds $b), $a), "MSP430brcc">,
    Node<"SELECT_CC", 3, (select (msp430_holds $c), $a, $b), "MSP430selectcc">,
    Node<"RLA", 1, (shl $a, 1), "MSP430rla">,
    Node<"RRA", 1, (sra $a, 1), "MSP430rra">,
    Node<"RRCL", 1, (srl $a, 1), "MSP430rrc">,
    Node<"SHL", 2, (shl $a, $b), "MSP430shl">,
    Node<"SRA", 2, (sra $a, $b), "MSP430sra">,
    Node<"SRL", 2, (srl $a, $b), "MSP430srl">,
    Node<"ADDframe", 2, (add $a, $b), "ADDframe">
  ];
}

// The MSP430.

def msp430_holds : PatFrag<(ops node:$cc),
    (test_flags (numbered_condition $cc, SETEQ, SETNE, SETUGE, SETULT, SETGE, SETLT))>;

def : Architecture<"MSP430ISD", ["msp430"]> {
  let Registers = msp430_registers;
  let StackPointer = "sp";
  let AbsoluteBase = "sr";
  let Nodes = [
    Node<"CALL", -1, (call $a)>,
    Node<"Wrapper", 1, (add $a, 0)>,
    Node<"CMP", 2, (set_flags $a, $b)>,
    Node<"BR_CC", 2, (brcond (msp430_holds $b), $a)>,
    Node<"SELECT_CC", 3, (select (msp430_holds $c), $a, $b)>,
    Node<"RLA", 1, (shl $a, 1)>,
    Node<"RRA", 1, (sra $a, 1)>,
    Node<"RRCL", 1, (srl $a, 1)>,
    Node<"SHL", 2, (shl $a, $b)>,
    Node<"SRA", 2, (sra $a, $b)>,
    Node<"SRL", 2, (srl $a, $b)>,
    Node<"ADDframe", 2, (add $a, $b)>
  ];
}

// One round of P or Q, without registers. With `aes`, the first LANES lanes go through an AES round instead, on
// groestl_mix_column's terms, and `substituted` lends the S-boxes to a key schedule.
module groestl_round #(
    parameter int WIDTH = 512,
    parameter bit TWEAK = 1,
    parameter int LANES = 0
) (
    input  logic             q,
    input  logic             aes,
    input  logic             bypass,
    input  logic [      3:0] round,
    input  logic [WIDTH-1:0] in,
    input  logic [WIDTH-1:0] key,
    output logic [WIDTH-1:0] substituted,
    output logic [WIDTH-1:0] out
);
    logic [WIDTH-1:0] constant, shifted;

    groestl_constant #(.WIDTH(WIDTH), .TWEAK(TWEAK)) constants (.p(!q && !aes), .q, .round, .constant);
    sub_bytes #(.WIDTH(WIDTH)) boxes (.clk(1'b0), .in(in ^ constant), .out(substituted));
    groestl_shift #(.WIDTH(WIDTH), .TWEAK(TWEAK), .LANES(LANES)) shift (
        .q, .aes, .in(substituted), .out(shifted)
    );
    groestl_mix #(.WIDTH(WIDTH), .LANES(LANES)) mix (.aes, .bypass, .in(shifted), .key, .out);
endmodule

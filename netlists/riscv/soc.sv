// The core with 1 KiB of ROM at 0, 1 KiB of RAM at 0x10000, and four registers at 0x80000000:
// the seed, a character to print, the result, and the program's exit status.
module soc (
    input logic clk,
    input logic rst,
    input logic [31:0] seed,
    output logic [31:0] result,
    output logic [31:0] instructions
);
  logic [31:0] rom[256], ram[256];
  initial $readmemh("program.hex", rom);

  logic [31:0] fetch_address, instruction, address, write_data, read_data;
  logic [3:0] write_bytes;
  logic retired, trap;
  core cpu (.*);

  wire [7:0] word = address[9:2];
  always_ff @(posedge clk) begin
    instruction <= rom[fetch_address[9:2]];
    read_data <= address[31] ? seed : address[16] ? ram[word] : rom[word];
    instructions <= rst ? 0 : instructions + {31'd0, retired};

    if (address[16])
      for (int i = 0; i < 4; i++) if (write_bytes[i]) ram[word][8*i+:8] <= write_data[8*i+:8];

    if (address[31] && write_bytes != 0) begin
      case (word[1:0])
        2'd1: $write("%c", write_data[7:0]);
        2'd2: result <= write_data;
        2'd3: begin
          if (write_data != 0) $fatal(1, "the program ended with status %0d", write_data);
          $finish;
        end
        default: ;
      endcase
    end
    if (trap) $fatal(1, "illegal instruction at %h", cpu.e_pc);
  end
endmodule

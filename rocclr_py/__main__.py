from rocclr_py.cli import main

main(prog_name="rocclr")

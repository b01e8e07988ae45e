from unbinder_serving.cli import main

main()

gcc -O2 -g -fopenmp neighbours.c -o neighbours
perfclinic diagnose --out before --cores 1,2 --repeats 9 -- ./neighbours
sed -i 's/schedule(static)/schedule(dynamic)/' neighbours.c
gcc -O2 -g -fopenmp neighbours.c -o neighbours
perfclinic diagnose --out after --cores 1,2 --repeats 9 -- ./neighbours
perfclinic compare before after

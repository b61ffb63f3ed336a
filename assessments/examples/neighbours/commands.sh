gcc -O2 -g -fopenmp neighbours.c -o neighbours
perfclinic diagnose --out before --cores 1,2 -- ./neighbours
sed -i 's/schedule(static)/schedule(dynamic, 64)/' neighbours.c
gcc -O2 -g -fopenmp neighbours.c -o neighbours
perfclinic diagnose --out after --cores 1,2 -- ./neighbours
perfclinic compare before after

#include "ddsweep/app/app.hpp"

int main(int argc, char** argv) { return ddsweep::run_ddsweep(argc, argv); }

# `make demo` and `make test` do all of their own set-up, in a virtual environment.

# With ROS 2 sourced, build on its interpreter and let the environment see that one's packages.
ROS2 := $(shell command -v ros2)
PYTHON ?= $(if $(ROS2),$(shell sed -n '1s/^..//p' "$(ROS2)"),python3)
VENV ?= .venv$(if $(ROS_DISTRO),-$(ROS_DISTRO))
RUN := $(VENV)/bin/python
BUILT := $(VENV)/.built
INDEX := $(VENV)/share/ament_index/resource_index/packages
KERNELS := $(shell grep -rlx 'import cython' planner_node --include='*.py') $(shell find planner_node -name '*.pxd')
APT := Run: sudo apt install build-essential python3-dev python3-venv

# `make demo ROBOT=car`, or long. Without ROS, one of those drives to a parking bay.
ROBOT ?= round
TRIP := --params-file config/$(ROBOT).yaml --start 26.2 3.6 3.14 --goal 14.25 8.9 -1.57
ifeq ($(ROBOT),round)
TRIP := --start 9.1 16.8 --goal 26.2 4.1
endif

# The environment doubles as an ament prefix. Of pytest's plugins, ROS's would load by themselves.
export AMENT_PREFIX_PATH := $(CURDIR)/$(VENV)$(if $(AMENT_PREFIX_PATH),:$(AMENT_PREFIX_PATH))
export PYTEST_DISABLE_PLUGIN_AUTOLOAD := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo test build lint bench clean

demo: build
ifdef ROS2
	$(RUN) "$(ROS2)" launch planner_node demo.launch.py robot:=$(ROBOT) $(ARGS)
else
	$(RUN) -m planner_node plan builtin $(TRIP) --image demo.png
	@echo "With ROS 2 sourced, make demo drives a simulated robot in RViz."
endif

test: build
	$(RUN) -m pytest $(ARGS)

lint: build
	$(RUN) -m pip install -q ruff mypy types-PyYAML
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy

bench: build
	$(RUN) -m pip install -q pyastar2d tcod dijkstra3d
	$(RUN) -m planner_node bench $(ARGS)

clean:
	rm -rf .venv .venv-* build *.egg-info demo.png
	find planner_node -name '*.so' -delete

# An editable install leaves out the files that `ros2 launch` looks for.
build: $(BUILT)
	@mkdir -p $(VENV)/share/planner_node $(INDEX) && cp resource/planner_node $(INDEX)
	@cp -r package.xml launch config $(VENV)/share/planner_node
	@ln -sfn ../bin $(VENV)/lib/planner_node

$(BUILT): setup.py package.xml $(KERNELS)
	@command -v $(firstword $(CC)) >/dev/null || { echo "There is no C compiler. $(APT)"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { echo "Python's venv is missing. $(APT)"; exit 1; }
	@test -f "$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" \
		|| { echo "Python's headers are missing. $(APT)"; exit 1; }
	@echo "Installing into $(VENV) and compiling the kernels; this takes a minute or two."
	$(PYTHON) -m venv $(VENV)
	@# The system's packages come in only after the build, which would prefer its Cython 0.29.
	@rm -f $(VENV)/lib/*/site-packages/ros.pth
	$(RUN) -m pip install -q --no-deps -e .
ifdef ROS_DISTRO
	@$(PYTHON) -c 'import site; [print(f"import site; site.addsitedir({p!r})") for p in site.getsitepackages()]' \
		> "$$($(RUN) -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/ros.pth"
endif
	@# It is installed by now, so this adds only what it needs and the system lacks.
	$(RUN) -m pip install -q 'planner_node[test]'
	@touch $@
